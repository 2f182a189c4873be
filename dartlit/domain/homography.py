"""The projective map between an image and the board's plane."""

import math
from itertools import combinations

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import CALIBRATION_NAMES, Board
from dartlit.errors import NotABoardError

_CLOCKWISE = (0, 3, 1, 2)
# As a share of the points' spread. A board seen this flat could not be read anyway.
_TOLERANCE = 1e-3


def check_calibration(points: Floats) -> None:
    """Raises unless top, right, bottom and left are the corners of a convex quadrilateral.

    A mirror image passes: it is what a selfie camera, or a space with y up, gives.
    """
    if points.shape != (4, 2):
        raise NotABoardError(f"expected 4 calibration points of x and y, got shape {points.shape}")
    if not np.isfinite(points).all():
        raise NotABoardError("a calibration point is not a finite number")
    corners = points.tolist()
    gaps = {pair: math.dist(corners[pair[0]], corners[pair[1]]) for pair in combinations(range(4), 2)}
    spread = max(gaps.values())
    for (first, second), gap in gaps.items():
        if gap <= _TOLERANCE * spread:
            names = f"{CALIBRATION_NAMES[first]} and {CALIBRATION_NAMES[second]}"
            raise NotABoardError(f"a calibration point is repeated: {names} are the same")
    turns = []
    for step in range(4):
        triple = [_CLOCKWISE[(step + offset) % 4] for offset in range(3)]
        (ax, ay), (bx, by), (cx, cy) = (corners[index] for index in triple)
        turns.append((bx - ax) * (cy - by) - (by - ay) * (cx - bx))
        if abs(turns[-1]) <= _TOLERANCE * spread**2:
            names = ", ".join(CALIBRATION_NAMES[index] for index in triple)
            raise NotABoardError(f"the calibration points {names} are in a line")
    if min(turns) < 0 < max(turns):
        raise NotABoardError(
            "the calibration points are crossed: top to bottom must cut left to right "
            f"(their order is {', '.join(CALIBRATION_NAMES)})"
        )


def why_no_board(points: Floats) -> str | None:
    """What `check_calibration` would raise, or None where the points can be a board."""
    try:
        check_calibration(points)
    except NotABoardError as error:
        return str(error)
    return None


def _basis_to(points: Floats) -> list[tuple[float, float, float]]:
    """The columns of the map that takes the three axes and (1, 1, 1) to four points."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = points.tolist()
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    b = ((dx - ax) * (cy - ay) - (dy - ay) * (cx - ax)) / area
    c = ((bx - ax) * (dy - ay) - (by - ay) * (dx - ax)) / area
    a = 1 - b - c
    return [(a * ax, a * ay, a), (b * bx, b * by, b), (c * cx, c * cy, c)]


def fit_homography(source: Floats, target: Floats) -> Floats:
    """The 3×3 map of four points onto four others, signed so that they lie before the horizon."""
    return np.linalg.solve(np.array(_basis_to(source)), np.array(_basis_to(target))).T


def fit_image_to_board(calibration: Floats, board: Board) -> Floats:
    check_calibration(calibration)
    return fit_homography(calibration, board.calibration_mm)


def in_pixels(homography: Floats, side: int) -> Floats:
    """A map between fractions of two square images, for OpenCV, which has pixel centres at integers."""
    to_px = np.array([[side, 0, -0.5], [0, side, -0.5], [0, 0, 1]])
    return np.asarray(to_px @ homography @ np.linalg.inv(to_px))


def in_fractions(homography_px: Floats, side: int) -> Floats:
    """The inverse of `in_pixels`."""
    to_fractions = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, side]])
    return np.asarray(to_fractions @ homography_px @ np.linalg.inv(to_fractions))


def project(homography: Floats, points: Floats) -> Floats:
    """Maps points `[..., 2]`. One beyond the horizon lands very far away, not back on the board."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-9))
