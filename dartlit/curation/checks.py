"""What in a labelled set would spoil training."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dartlit.curation.survey import Survey
from dartlit.data.datasets.likeness import Twins, find_twins
from dartlit.data.datasets.visits import successive_throws
from dartlit.data.labels.rows import BadRow, Row, SplitName
from dartlit.data.labels.tally import why_too_little
from dartlit.domain.board import CALIBRATION_NAMES
from dartlit.domain.homography import why_no_board
from dartlit.domain.point_order import UPRIGHT, fault_of_order, upright_order

# A board's rim is at 226 mm, and a dart may stand in the surround just beyond.
_FAR_MM = 250
_MOST_DARTS = 3
_SAME_TIP_MM = 0.3
# Every two tips of a row are compared, and one with more than this is a finding already.
_MOST_COMPARED = 20


class Finding(NamedTuple):
    kind: str
    id: str | None  # None for the whole set
    path: str | None
    cause: str
    rows: tuple[Row, ...] = ()  # to show

    @classmethod
    def on(cls, row: Row, kind: str, cause: str, *others: Row) -> "Finding":
        return cls(kind, row.id, row.path, cause, (row, *others))

    def __str__(self) -> str:
        return self.cause if self.id is None else str(BadRow(self.id, self.path, self.cause))


def check_points(rows: Sequence[Row]) -> Iterator[Finding]:
    orders = {row.path: upright_order(points) for row in rows if (points := row.calibration_xy) is not None}
    usual = Counter(orders.values()).most_common(1)[0][0] if orders else None
    for row in rows:
        if not row.has_total:
            names = [
                name for name, point in zip(CALIBRATION_NAMES, row.calibration, strict=True) if not point
            ]
            yield Finding.on(row, "calibration", f"calibration points are missing: {', '.join(names)}")
        elif row.calibration_xy is not None:
            order = orders[row.path]
            if cause := why_no_board(row.calibration_xy):
                yield Finding.on(row, "calibration", cause)
            elif fault_of_order(order) == "mirrored":
                cause = "two calibration points are swapped, or the photo is a mirror image"
                yield Finding.on(row, "calibration", cause)
            elif order not in (usual, UPRIGHT):
                cause = "the calibration points are swapped round, or the board is turned unlike the others"
                yield Finding.on(row, "calibration", cause)
        tips = row.tips_mm
        if (farthest := np.linalg.norm(tips, axis=1).max(initial=0)) > _FAR_MM:
            yield Finding.on(row, "far_tip", f"a tip is far off the board, {farthest:.0f} mm from the bull")
        if len(row.tips) > _MOST_DARTS:
            yield Finding.on(row, "too_many_darts", f"it has {len(row.tips)} darts, more than three")
        if any(math.dist(*pair) < _SAME_TIP_MM for pair in combinations(tips[:_MOST_COMPARED].tolist(), 2)):
            yield Finding.on(row, "duplicate", "one tip is labelled twice")


def check_amount(rows: Sequence[Row], bad: int) -> Iterator[Finding]:
    if cause := why_too_little(rows, bad + sum(row.is_empty for row in rows)):
        yield Finding("no_labels", None, None, cause)


def check_photos(survey: Survey, split_of_folder: Mapping[str, SplitName]) -> Iterator[Finding]:
    yield from (Finding("bad_image", *row) for row in survey.unreadable)
    for row in survey.misfits:
        yield Finding.on(row, "calibration", "the calibration points do not fit a board in the photo")
    splits = {row.path: split_of_folder.get(row.folder) or row.split or "train" for row in survey.readable}
    twins = {
        second.path: Twins(first, second, identical=False)
        for first, second in successive_throws(survey.readable)
        if splits[first.path] != splits[second.path]
    }
    alike = find_twins(survey.readable, list(splits.values()), survey.thumbnails)
    for first, second, identical in ({pair.second.path: pair for pair in alike} | twins).values():
        likeness = "is a duplicate of" if identical else "shows a dart of"
        if splits[first.path] == splits[second.path]:
            yield Finding.on(second, "duplicate", f"the photo {likeness} {first.path}", first)
        else:
            cause = (
                f"a leak: this {splits[second.path]} photo {likeness} {first.path}, in {splits[first.path]}"
            )
            yield Finding.on(second, "leak", cause, first)
