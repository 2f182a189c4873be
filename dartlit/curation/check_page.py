"""The page of `dartlit check`: each suspect photo drawn over, and where on the board the darts lie."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from dartlit.curation.checks import Finding, tips_on_board
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.homography import why_no_board
from dartlit.domain.selection import Prediction
from dartlit.media.drawing import draw_keypoints, draw_outcome, draw_prediction
from dartlit.reports.pages import board_outline, inline_jpeg, write_page
from dartlit.reports.results import Result

_SIDE = 640
# More would make a page too heavy to open. The rest are listed without a photo.
_MOST_DRAWN = 200


def write_check_page(
    path: Path,
    title: str,
    rows: Sequence[Row],
    readable: Collection[str],
    findings: Sequence[Finding],
    disputed: Sequence[Result],
    board: Board,
    images: Images,
) -> None:
    suspects, room = [], _MOST_DRAWN
    for finding in findings:
        shown = [row for row in finding.rows if row.path in readable and room > 0]
        room -= bool(shown)
        suspects.append((finding, [inline_jpeg(_draw_labels(images.read(row, _SIDE), row)) for row in shown]))
    drawn = [
        (row, outcome, inline_jpeg(draw_outcome(images.read(row, _SIDE), outcome, row.tips_xy, board)))
        for row, outcome in disputed
    ]
    darts = [(row.path, tip) for row in rows for tip in tips_on_board(row)]
    outline = board_outline(board)
    write_page(path, "check.html", title=title, suspects=suspects, disputed=drawn, darts=darts, board=outline)


def _draw_labels(image: Pixels, row: Row) -> Pixels:
    # Crossed points are shown without wires.
    if (points := row.calibration_xy) is not None and not why_no_board(points):
        image = draw_prediction(image, Prediction(points, np.empty((0, 2)), np.empty(0)), STANDARD_BOARD)
    return draw_keypoints(image, row.keypoints)
