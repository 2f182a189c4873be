"""The page of `dartlit check`: suspect photos drawn over, and where on the board the darts lie."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from dartlit.curation.checks import Finding
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board
from dartlit.domain.homography import why_no_board
from dartlit.domain.selection import Prediction
from dartlit.media.drawing import draw_keypoints, draw_outcome, draw_prediction
from dartlit.reports.pages import board_outline, inline_jpeg, write_page
from dartlit.reports.results import Result

_SIDE = 560
# With the template's limits on the length of a name, these keep the page under 10 MB for any set.
_PICTURE_BYTES, _MOST_LISTED, _MOST_PLOTTED = 6_000_000, 500, 5000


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
    drawn, room = [], _PICTURE_BYTES
    for row, outcome in disputed[:_MOST_LISTED]:
        if room < _PICTURE_BYTES / 2:
            break
        photo = inline_jpeg(draw_outcome(images.read(row, _SIDE), outcome, row.tips_xy))
        drawn.append((row, outcome, photo))
        room -= len(photo)
    photos = {}
    for index in _kinds_in_turn(findings)[:_MOST_LISTED]:
        shown = [row for row in findings[index].rows if row.path in readable and room > 0]
        photos[index] = [inline_jpeg(_draw_labels(images.read(row, _SIDE), row)) for row in shown]
        room -= sum(map(len, photos[index]))
    with_darts = [row for row in rows if row.tips and None not in row.calibration]
    dart_count = sum(len(row.tips) for row in with_darts)
    step = max(1, math.ceil(dart_count / _MOST_PLOTTED))
    # Shuffled, because every third photo of a set may be the first of its visit.
    sample = np.sort(np.random.default_rng(0).permutation(len(with_darts))[::step])
    darts = [(with_darts[index].path, tip) for index in sample for tip in with_darts[index].tips_mm]
    write_page(
        path,
        "check.html",
        title=title,
        suspects=[(findings[index], photos[index]) for index in sorted(photos)],
        finding_count=len(findings),
        disputed=drawn,
        disputed_count=len(disputed),
        darts=darts[:_MOST_PLOTTED],
        dart_count=dart_count if step > 1 else len(darts),
        board=board_outline(board),
    )


def _kinds_in_turn(findings: Sequence[Finding]) -> list[int]:
    """Their indices, so that a thousand of one kind leave room for the one of another."""
    counts, turns = Counter[str](), []
    for finding in findings:
        counts[finding.kind] += 1
        turns.append(counts[finding.kind])
    return sorted(range(len(findings)), key=turns.__getitem__)


def _draw_labels(image: Pixels, row: Row) -> Pixels:
    # Crossed points are shown without wires.
    if (points := row.calibration_xy) is not None and not why_no_board(points):
        image = draw_prediction(image, Prediction(points, np.empty((0, 2)), np.empty(0)))
    return draw_keypoints(image, row.keypoints)
