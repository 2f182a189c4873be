"""From points in an image to segments."""

import numpy as np
from numpy.typing import ArrayLike

from dartlit.domain.board import STANDARD_BOARD, Board, Score
from dartlit.domain.homography import fit_image_to_board, project


def score_darts(calibration: ArrayLike, tips: ArrayLike, board: Board = STANDARD_BOARD) -> list[Score]:
    """Scores each tip, in order, with its `.segment` and `.value`.

    `calibration` is the top, bottom, left and right point, and `tips` is `[N, 2]`, all in any one
    image space. Raises a `ValueError` with the reason where the four points cannot be a board.
    """
    image_to_board = fit_image_to_board(np.asarray(calibration, dtype=float), board)
    points = np.asarray(tips, dtype=float)
    if points.size == 0:
        return []
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"expected tips of shape [N, 2], got {list(points.shape)}")
    if not np.isfinite(points).all():
        raise ValueError("a tip is not a finite number")
    return [board.score_at(x, y) for x, y in project(image_to_board, points).tolist()]
