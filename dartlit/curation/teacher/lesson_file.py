"""`lessons.json`: what a teacher said of each photo, which a labels file has no place for."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import numpy as np

from dartlit.data.labels.label_file import Stored, parse, read_json
from dartlit.data.labels.rows import FRACTION_RANGE, Point, Row
from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.outcomes import match_tips
from dartlit.errors import DartlitError

# It is written last, so a set that has it is whole.
LESSONS = "lessons.json"


def points_of(xy: Floats) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in xy.clip(*FRACTION_RANGE).round(5).tolist())


class LessonFile(Stored):
    """By each row's path, in fractions of its photo."""

    format_version: Literal[1] = 1
    # The places that teach nothing, in the photos that the teacher labelled.
    unsure: dict[str, list[Point]]
    # The teacher's tips in the photos that a person labelled.
    second_opinions: dict[str, list[Point]]

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return parse(cls, read_json(folder / LESSONS))
        except ValueError as error:
            raise DartlitError(f"{folder / LESSONS}: {error}") from error

    def applied_to(self, row: Row, teacher_share: float) -> Row:
        """A person's tips move that share of the way to the teacher's. What only one has is unsure."""
        if row.path_in_set not in self.second_opinions or row.calibration_xy is None:
            return replace(row, unsure=points_of(_in_row(row, self.unsure.get(row.path_in_set, []))))
        ours, theirs = row.tips_xy, _in_row(row, self.second_opinions[row.path_in_set])
        to_board = fit_image_to_board(row.calibration_xy, STANDARD_BOARD)
        matches = match_tips(project(to_board, ours), project(to_board, theirs))
        labelled, seen = np.reshape(matches, (-1, 2)).astype(int).T
        tips = ours[labelled] + teacher_share * (theirs[seen] - ours[labelled])
        unsure = np.vstack([np.delete(ours, labelled, axis=0), np.delete(theirs, seen, axis=0)])
        return replace(row, tips=points_of(tips), unsure=points_of(unsure))


def _in_row(row: Row, points: list[Point]) -> Floats:
    xy = np.reshape(points, (-1, 2))
    return row.window.from_image(xy) if row.window else xy
