"""The quick way to keep hold of a board that has hardly moved: optical flow at its rings and numerals."""

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.homography import fit_homography, in_fractions, project

# Where the wires cross the treble and the double ring, and then the numerals.
_LANDMARKS_MM = polar_to_board(
    np.array([[102.0], [165.0], [198.0]]), WIRE_DEGREES + SECTOR_DEGREES * np.array([[0], [0], [0.5]])
)
# Darts hide some of each ring.
_LEAST_TRACKED = 0.7
# In pixels.
_WINDOW, _MOST_SLIP, _MOST_MISS = 21, 2.0, 0.4
# Of a window's pixels, with what they were.
_LEAST_CORRELATION = 0.9


def track_board(before: Pixels, image: Pixels, calibration: Floats) -> Floats | None:
    """The homography from fractions of `image` to `before`'s, in which `calibration` is.

    None where the board has moved by more than a slip, or its numerals are not those that were there.
    """
    size = len(image)
    places = project(fit_homography(STANDARD_BOARD.calibration_mm, calibration), _LANDMARKS_MM) * size - 0.5
    inside = np.asarray(((places > 0) & (places < size - 1)).all(axis=2))
    rings, _ = np.nonzero(inside)
    if not inside.any(axis=1).all():
        return None
    old = places[inside].astype(np.float32)
    earlier, later = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (before, image))
    new, found, _ = cv2.calcOpticalFlowPyrLK(
        earlier, later, old, old.copy(), winSize=(_WINDOW,) * 2, maxLevel=0
    )
    tracked = (found.ravel() > 0) & (np.linalg.norm(new - old, axis=1) < _MOST_SLIP)
    tracked &= np.vecdot(_windows(earlier, old), _windows(later, np.asarray(new))) > _LEAST_CORRELATION
    if (np.bincount(rings, tracked) < _LEAST_TRACKED * np.bincount(rings)).any():
        return None
    warp, agrees = cv2.findHomography(new[tracked], old[tracked], cv2.RANSAC, _MOST_MISS)
    if warp is None or agrees.mean() < _LEAST_TRACKED:
        return None
    return in_fractions(warp, size)


def _windows(grey: Pixels, centres: Floats) -> Floats:
    """One row each, with a mean of 0 and a length of 1."""
    steps = np.arange(_WINDOW, dtype=np.float32) - _WINDOW // 2
    x, y = (centres[:, [axis]] + own.ravel() for axis, own in enumerate(np.meshgrid(steps, steps)))
    rows = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1))
