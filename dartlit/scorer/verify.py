"""Whether a board really is where four points say. A net always has a best guess, even at a wall."""

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.homography import fit_homography, project

# [side of the wire, radius, wire, xy], in the single fields, close enough that a slipped fit fails.
_BESIDE_WIRES_MM = polar_to_board(
    np.array([45, 75, 122, 148])[:, None], WIRE_DEGREES + np.array([-4, 4])[:, None, None]
)
_ALTERNATION = np.resize([1, -1], len(WIRE_DEGREES))[:, None]
# Darts, hands and glare hide the rest.
_LEAST_SHARE = 0.75


def board_likeness(image: Pixels, calibration: Floats) -> float:
    """The share of the wires across which the colour changes as it does on a board, of any two colours."""
    size = np.array(image.shape[1::-1])
    points = project(fit_homography(STANDARD_BOARD.calibration_mm, calibration), _BESIDE_WIRES_MM) * size
    x, y = np.moveaxis(np.clip(points, 0, size - 1).astype(int), -1, 0)
    before, after = image[y, x].astype(float)
    steps = ((after - before) * _ALTERNATION).reshape(-1, 3)
    usual = np.median(steps, axis=0)
    return float(np.mean(steps @ usual > max(0.2 * usual @ usual, 10)))


def shows_board(image: Pixels, calibration: Floats) -> bool:
    return board_likeness(image, calibration) >= _LEAST_SHARE
