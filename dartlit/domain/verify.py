"""Whether a board really is where four points say. A net always has a best guess, even at a wall."""

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.homography import fit_homography, project

# Four radii in the single fields, and one beyond the double ring.
_RADII_MM = np.array([45, 75, 122, 148, 186])
# [side of the wire, radius, wire, xy], so close to the wires that a slipped fit fails.
_BESIDE_WIRES_MM = polar_to_board(_RADII_MM[:, None], WIRE_DEGREES + np.array([-4, 4])[:, None, None])
_ALTERNATION = np.resize([1, -1], len(WIRE_DEGREES))[:, None]
# Darts, hands and glare hide some wires, and a logo can pass for several.
_LEAST_INSIDE, _MOST_OUTSIDE = 0.75, 0.6


def shows_board(image: Pixels, calibration: Floats | None) -> bool:
    """Two colours, any two, must alternate across the wires, and stop at the double ring."""
    if calibration is None:
        return False
    size = np.array(image.shape[1::-1])
    points = project(fit_homography(STANDARD_BOARD.calibration_mm, calibration), _BESIDE_WIRES_MM) * size
    x, y = np.moveaxis(np.clip(points, 0, size - 1).astype(int), -1, 0)
    before, after = image[y, x].astype(float)
    steps = (after - before) * _ALTERNATION
    usual = np.median(steps[:-1], axis=(0, 1))
    likeness, least = steps @ usual, max(0.2 * usual @ usual, 10)
    # Lettering steps either way, and sectors only one.
    outside = (likeness[-1] > least).mean() - (likeness[-1] < -least).mean()
    return bool((likeness[:-1] > least).mean() >= _LEAST_INSIDE and outside <= _MOST_OUTSIDE)
