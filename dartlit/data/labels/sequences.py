"""Rows as successive pictures of one camera."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from dartlit.common.natural_order import natural_key
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.outcomes import match_tips

# Each photo is clicked afresh, so one dart's labels lie up to this far apart.
_SAME_DART_MM = 6.0


def successive(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each row with a board, after the one before it in its folder's natural order."""
    boards = [row for row in rows if row.calibration_xy is not None]
    ordered = sorted(boards, key=lambda row: (row.folder, natural_key(row.name)))
    return [(earlier, row) for earlier, row in pairwise(ordered) if earlier.folder == row.folder]


def with_new_tips(row: Row, earlier: Row, board: Board) -> Row:
    """Without the darts that stand in both."""
    standing = {
        place for _, place in match_tips(_tips_mm(earlier, board), _tips_mm(row, board), _SAME_DART_MM)
    }
    return replace(row, tips=tuple(tip for place, tip in enumerate(row.tips) if place not in standing))


def _tips_mm(row: Row, board: Board) -> Floats:
    assert row.calibration_xy is not None
    return project(fit_image_to_board(row.calibration_xy, board), row.tips_xy)
