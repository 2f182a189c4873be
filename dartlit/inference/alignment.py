"""Lays an earlier picture over a later one, in place and in light."""

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels

# The sides at which the warp is refined, coarse to fine.
_SIDES = (80, 160, 320)
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)
# Two pictures of one board correlate above 0.95 with three darts between them.
_LEAST_CORRELATION = 0.85
# The light is compared in this many cells a side, by medians over more of them than a flight covers.
_CELLS, _MEDIAN_CELLS = 40, 17


def align(before: Pixels, image: Pixels) -> Pixels | None:
    """`before` as it would look from the place and in the light of `image`, or None where it cannot."""
    warp = _find_warp(*(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (before, image)))
    if warp is None:
        return None
    # What the earlier picture does not show counts as unchanged.
    moved, flags = image.copy(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(before, warp, image.shape[:2], moved, flags, cv2.BORDER_TRANSPARENT)
    return _match_shading(_match_histograms(moved, image), image)


def _to_pixels(side: int) -> Floats:
    """From fractions. OpenCV warps with pixel centres at integers."""
    return np.array([[side, 0, -0.5], [0, side, -0.5], [0, 0, 1]])


def _find_warp(before: Pixels, image: Pixels) -> Floats | None:
    """The homography from `image`'s pixels to `before`'s, by the enhanced correlation coefficient (ECC)."""
    warp: Floats = np.eye(3)
    for side in _SIDES:
        small, earlier = (
            cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
            for grey in (image, before)
        )
        if side == _SIDES[0]:
            warp[:2, 2] = np.divide(cv2.phaseCorrelate(small.copy(), earlier.copy())[0], side)
        scale = _to_pixels(side)
        start = (scale @ warp @ np.linalg.inv(scale)).astype(np.float32)
        try:
            correlation, found = cv2.findTransformECC(
                small, earlier, start / start[2, 2], cv2.MOTION_HOMOGRAPHY, _STEPS
            )
        except cv2.error:  # it does not converge
            return None
        warp = np.linalg.inv(scale) @ found @ scale
    if not correlation >= _LEAST_CORRELATION:
        return None
    return _to_pixels(len(image)) @ warp @ np.linalg.inv(_to_pixels(len(image)))


def _match_histograms(before: Pixels, image: Pixels) -> Pixels:
    """Undoes a change of exposure, white balance or tone curve."""
    # Not the extremes, which may be a dart's.
    shares = np.linspace(0.03, 0.97, 12)
    old, new = (np.quantile(picture[::4, ::4], shares, axis=(0, 1)).T for picture in (before, image))
    curves = [
        np.interp(
            np.arange(256),
            [-255, *source, 510],
            [target[0] - source[0] - 255, *target, target[-1] - source[-1] + 510],
        )
        for source, target in zip(old, new, strict=True)
    ]
    return cv2.LUT(before, np.column_stack(curves).round().clip(0, 255).astype(np.uint8)[None])


def _match_shading(before: Pixels, image: Pixels) -> Pixels:
    """Undoes broad shadows."""
    old, new = (
        cv2.resize(own, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA) + 8.0 for own in (before, image)
    )
    gain = cv2.medianBlur((128 * new / old).round().clip(0, 255).astype(np.uint8), _MEDIAN_CELLS)
    return cv2.multiply(before, cv2.resize(gain, image.shape[:2]), scale=1 / 128)
