"""Rows for plain scenes that teach more than a game's: many darts, and the hard ones more often."""

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.camera import Camera, random_calibration
from dartlit.data.synthetic.scene import random_tips_mm, rendered_row
from dartlit.domain.arrays import Floats
from dartlit.domain.board import WIRE_DEGREES, Board, polar_to_board

# Darts are hardest to find from behind. This share of the views is the one of several that is most so.
_FROM_BEHIND_P, _VIEWS = 0.3, 6
# Beside a wire, a point is hard to see and a small error changes the score.
_ON_A_WIRE_P, _FROM_THE_WIRE_MM = 0.35, 1.0
# Darts in a clump hide each other, as those of a game seldom do. Only the first few may come closer.
_APART_MM, _ANYWHERE = 34.0, 8
_USUAL_DART_MM = np.array([[0, 0, 0], [0, -30, -100]])


def crowded_rows(count: int, seed: int, board: Board, most_darts: int) -> list[Row]:
    """A longer list starts with the rows of a shorter one."""
    rng, rows = np.random.default_rng(seed), []
    for index in range(count):
        choices = _VIEWS if rng.random() < _FROM_BEHIND_P else 1
        views = [random_calibration(rng, board) for _ in range(choices)]
        calibration, lean = min(
            ((view, _lean(Camera(view, board))) for view in views), key=lambda pair: np.hypot(*pair[1])
        )
        tips_mm = _apart(_some_on_wires(random_tips_mm(rng, 3 * most_darts, board), rng, board))
        tips_mm = tips_mm[: rng.integers(most_darts // 3, most_darts + 1)]
        # A dart that is drawn after those that lean over it keeps its tip in sight.
        rows.append(rendered_row("train", index, calibration, tips_mm[np.argsort(tips_mm @ lean)], board))
    return rows


def _lean(camera: Camera) -> Floats:
    tip, tail = camera.project(_USUAL_DART_MM)
    return np.asarray(tail - tip)


def _some_on_wires(tips_mm: Floats, rng: np.random.Generator, board: Board) -> Floats:
    count = len(tips_mm)
    on_ring = polar_to_board(rng.choice(board.radii_mm[1:], count), rng.uniform(0, 360, count))
    on_spoke = polar_to_board(np.linalg.norm(tips_mm, axis=1), rng.choice(WIRE_DEGREES, count))
    on_wire = np.where(rng.random((count, 1)) < 0.5, on_ring, on_spoke)
    beside_wire = on_wire + rng.normal(0, _FROM_THE_WIRE_MM, (count, 2))
    return np.where(rng.random((count, 1)) < _ON_A_WIRE_P, beside_wire, tips_mm)


def _apart(tips_mm: Floats) -> Floats:
    places = tips_mm @ [1, 1j]
    is_near, is_free = abs(places[:, None] - places) < _APART_MM, np.ones(len(places), bool)
    for index in range(len(places)):
        later = slice(max(index + 1, _ANYWHERE), None)
        if is_free[index]:
            is_free[later] &= ~is_near[index, later]
    return tips_mm[is_free]
