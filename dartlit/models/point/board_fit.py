"""Places the board from its bull and the twenty corners where a wire meets the outer edge of the double ring.

A corner says only which way round its two colours are. That fixes the board to within 36°, and which way
is up settles the rest.
"""

from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats, Ints
from dartlit.domain.board import CALIBRATION_DEGREES, SECTOR_DEGREES, WIRE_DEGREES, polar_to_board
from dartlit.domain.homography import fit_homography, project

# Here the double ring's radius is 1, whatever the board.
_CORNERS = polar_to_board(1, WIRE_DEGREES)
_CALIBRATION = polar_to_board(1, CALIBRATION_DEGREES)
CORNER_KINDS = np.arange(len(_CORNERS)) % 2
_PERIOD_DEGREES = 2 * SECTOR_DEGREES
_LEAST_CORNERS = 10
_ON_RING = 0.04
# Each fit takes the corners within this much of where the last one put them.
_TOLERANCES = (0.08, 0.03, 0.015)
# RANSAC draws the same fives every time, so that a photo always gives the same board. The surest corners
# come first, and are drawn most.
_DRAWS = np.random.default_rng(0).random((60, 64)) * np.linspace(1, 12, 64)


class Corners(NamedTuple):
    xy: Floats
    kinds: Ints
    confidences: Floats


class BoardFit(NamedTuple):
    calibration: Floats
    confidence: float  # the share of the twenty corners that were found in their places

    def radii_of(self, points: Floats) -> Floats:
        """How far from the bull they lie, where the double ring's outer edge is 1."""
        return np.asarray(np.hypot(*project(fit_homography(self.calibration, _CALIBRATION), points).T))


def landmarks_of(calibration: Floats) -> tuple[Floats, Floats]:
    """The corners, clockwise from the top calibration point, and the bull."""
    board_to_image = fit_homography(_CALIBRATION, calibration)
    return project(board_to_image, _CORNERS), project(board_to_image, np.zeros(2))


def roll_of(calibration: Floats) -> float:
    """The angle on the board, clockwise from the 20, that is straight up from the bull in the image."""
    return _up_degrees(fit_homography(calibration, _CALIBRATION), landmarks_of(calibration)[1])


def fit_board(bull: Floats, corners: Corners, roll_degrees: float = 0.0) -> BoardFit | None:
    if len(corners.xy) < _LEAST_CORNERS:
        return None
    # Around the bull, and of a size near 1, which the linear algebra needs.
    scale = np.abs(corners.xy - bull).mean()
    around = (corners.xy[: _DRAWS.shape[1]] - bull) / max(scale, 1e-9)
    corners = Corners(around, corners.kinds[: len(around)], corners.confidences[: len(around)])
    to_board = _ransac_ellipse(around)
    if to_board is None:
        return None
    to_board = _turn_upright(to_board, corners, roll_degrees)
    for tolerance in _TOLERANCES:
        distances = np.linalg.norm(project(to_board, around)[:, None] - _CORNERS, axis=2)
        distances[corners.kinds[:, None] != CORNER_KINDS] = np.inf
        found = np.flatnonzero(distances.min(axis=0) < tolerance)
        if len(found) < _LEAST_CORNERS:
            return None
        nearest = distances.argmin(axis=0)[found]
        # The weights fall smoothly to 0, so that a corner on the limit cannot jolt the board.
        weights = corners.confidences[nearest] * (1 - (distances[nearest, found] / tolerance) ** 2)
        to_board = _least_squares(
            np.vstack([around[nearest], (0, 0)]),
            np.vstack([_CORNERS[found], (0, 0)]),
            np.append(weights, 0.5),
        )
    return BoardFit(bull + scale * project(np.linalg.inv(to_board), _CALIBRATION), len(found) / len(_CORNERS))


def _ransac_ellipse(points: Floats) -> Floats | None:
    """The map that takes the ellipse through most of the points to the unit circle, and keeps the origin."""
    x, y = points.T
    terms = np.column_stack([x * x, 2 * x * y, y * y, 2 * x, 2 * y])
    fives = terms[_DRAWS[:, : len(points)].argpartition(5, axis=1)[:, :5]]
    normal = fives.transpose(0, 2, 1) @ fives + 1e-12 * np.eye(5)
    conics = np.linalg.solve(normal, fives.sum(axis=1)[..., None])[..., 0]
    on_conic = np.abs(conics @ terms.T - 1) < _ON_RING
    ring = terms[on_conic[on_conic.sum(axis=1).argmax()]]
    xx, xy, yy, *horizon = np.linalg.solve(ring.T @ ring + 1e-12 * np.eye(5), ring.sum(axis=0))
    try:
        stretch = np.linalg.cholesky(np.array([[xx, xy], [xy, yy]]) + np.outer(horizon, horizon)).T
    except np.linalg.LinAlgError:
        return None
    return np.array([[*stretch[0], 0], [*stretch[1], 0], [-horizon[0], -horizon[1], 1]])


def _degrees(points: Floats) -> Floats:
    return np.asarray(np.degrees(np.arctan2(points[..., 0], -points[..., 1])))


def _up_degrees(to_board: Floats, bull: Floats) -> float:
    return float(_degrees(project(to_board, bull - (0, 1e-3))))


def _turn_upright(to_board: Floats, corners: Corners, roll_degrees: float) -> Floats:
    on_board = project(to_board, corners.xy)
    on_ring = np.abs(np.hypot(*on_board.T) - 1) < 2 * _ON_RING
    phases = (_degrees(on_board) - WIRE_DEGREES[corners.kinds]) / _PERIOD_DEGREES
    turn = np.angle((on_ring * np.exp(2j * np.pi * phases)).sum()) / (2 * np.pi) * _PERIOD_DEGREES
    turn += _PERIOD_DEGREES * round(
        (_up_degrees(to_board, np.zeros(2)) - turn - roll_degrees) / _PERIOD_DEGREES
    )
    cosine, sine = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.asarray([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]] @ to_board)


def _least_squares(source: Floats, target: Floats, weights: Floats) -> Floats:
    equations = np.zeros((len(source), 2, 8))
    equations[:, 0, :2] = equations[:, 1, 3:5] = source
    equations[:, 0, 2] = equations[:, 1, 5] = 1
    equations[..., 6:] = -target[..., None] * source[:, None]
    weighted = (equations * weights[:, None, None]).reshape(-1, 8).T
    normal = weighted @ equations.reshape(-1, 8) + 1e-12 * np.eye(8)
    return np.append(np.linalg.solve(normal, weighted @ target.ravel()), 1).reshape(3, 3)
