"""From image pixels to input pixels. Pixel centres are at +0.5, so fractions stay as they are."""

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.framing import Box


def stretch(image: Pixels, size: int) -> Pixels:
    """Stretches bilinearly to a square."""
    if image.shape[:2] == (size, size):
        return image
    return cv2.resize(_halve_to(image, np.full(2, 2.0 * size)), (size, size), interpolation=cv2.INTER_LINEAR)


def cut_window(image: Pixels, window: Box, size: int) -> Pixels:
    """Stretches a window of the image to a square. Beyond the image is black, as in augmentation."""
    full = np.array(image.shape[1::-1])
    corner, extent = window.corner * full, window.size * full
    low = np.clip(np.floor(corner) - 2, 0, full - 1).astype(int)
    high = np.clip(np.ceil(corner + extent) + 2, low + 1, full).astype(int)
    part = image[low[1] : high[1], low[0] : high[0]]
    part = _halve_to(part, np.ceil(2 * size * (high - low) / extent))
    reduction = (high - low) / part.shape[1::-1]
    step = extent / size / reduction
    # OpenCV warps with pixel centres at integers.
    origin = (corner - low) / reduction + step / 2 - 0.5
    places = origin + np.arange(size)[:, None] * step
    # OpenCV 4 samples at 32nds of a pixel, and 5 anywhere. At those places they give the net one picture.
    xs, ys = (np.round(places * cv2.INTER_TAB_SIZE) / cv2.INTER_TAB_SIZE).astype(np.float32).T
    return cv2.remap(part, np.tile(xs, (size, 1)), np.repeat(ys[:, None], size, axis=1), cv2.INTER_LINEAR)


def _halve_to(image: Pixels, most: Floats) -> Pixels:
    """Beyond a factor of two, bilinear sampling would skip pixels, and thin wires with them."""
    while ((sides := np.array(image.shape[1::-1])) > most).any():
        halved = np.where(sides > most, (sides + 1) // 2, sides)
        image = cv2.resize(image, halved.tolist(), interpolation=cv2.INTER_LINEAR)
    return image
