"""From image pixels to input pixels. Pixel centres are at +0.5, so fractions stay as they are."""

import cv2

from dartlit.domain.arrays import Pixels


def stretch(image: Pixels, size: int) -> Pixels:
    """Stretches bilinearly to a square."""
    height, width = image.shape[:2]
    if (height, width) == (size, size):
        return image
    # Beyond a factor of two, bilinear sampling would skip pixels, and thin wires with them.
    while max(height, width) > 2 * size:
        height, width = ((side + 1) // 2 if side > 2 * size else side for side in (height, width))
        image = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_LINEAR)
