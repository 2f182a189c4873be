"""One labelled photo, and what is done about the rows that are bad."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from dartlit.common.natural_order import natural_key
from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.detections import CALIBRATION_CLASSES, DART, Keypoints
from dartlit.domain.framing import Box
from dartlit.domain.homography import fit_image_to_board, project, why_no_board
from dartlit.errors import DartlitError

Point: TypeAlias = tuple[float, float]
SplitName: TypeAlias = Literal["train", "val", "test"]
OnBad: TypeAlias = Literal["error", "skip"]

# Real labels reach a little outside the crop. This far out, they are in another unit.
FRACTION_RANGE = (-1.0, 2.0)
# What other tools write for a point that is not there.
MISSING_POINTS = ((0, 0), (-1, -1))
# How `labelled_by` starts in a row whose points no person has placed.
MODEL_LABELLED = "model-labelled"
# Of a row that a person has seen and left as it was.
ACCEPTED = f"{MODEL_LABELLED}, accepted in dartlit label"
# A number from 0 to 1 follows.
TEACHER_LABELLED = f"{MODEL_LABELLED} by a teacher, certainty"

_MOST_LISTED = 50
_SPLITS: dict[str, SplitName] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
}

logger = logging.getLogger(__name__)


class Crop(NamedTuple):
    """Pixels of the upright original, in the order of a row's `bbox`."""

    y0: float
    y1: float
    x0: float
    x1: float


class SetFacts(NamedTuple):
    """What holds for all the rows of a set."""

    name: str = ""  # only among several sets, and each row's folder then starts with it
    board: Board | None = None
    weight: float | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """Points are fractions of the crop. A calibration point that is not labelled is None."""

    id: str
    folder: str
    name: str
    calibration: tuple[Point | None, ...]
    tips: tuple[Point, ...]
    crop: Crop | None = None
    split: SplitName | None = None
    labelled_by: str | None = None
    # The rest is found when the image is checked, and is never stored.
    # The part of an uncropped photo that the points have been made fractions of.
    window: Box | None = None
    # Whether `crop` has yet to be cut out of the image.
    is_on_original: bool = False
    # Of the image's file, by which a model knows what it was trained on.
    digest: str | None = field(default=None, compare=False)
    # A name that it shares with the other photos of its visit, and with its near-copies.
    visit: str | None = field(default=None, compare=False)
    of_set: SetFacts = field(default=SetFacts(), compare=False)
    # Places at which a teacher could not tell whether there is a dart.
    unsure: tuple[Point, ...] = field(default=(), compare=False)

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def path_in_set(self) -> str:
        return self.path.removeprefix(f"{self.of_set.name}/") if self.of_set.name else self.path

    @property
    def calibration_xy(self) -> Floats | None:
        return None if None in self.calibration else np.array(self.calibration)

    @property
    def tips_xy(self) -> Floats:
        return np.array(self.tips).reshape(-1, 2)

    @property
    def tips_mm(self) -> Floats:
        """On a standard board. None are given where the row has no board."""
        points = self.calibration_xy
        if points is None or not self.tips or why_no_board(points):
            return np.empty((0, 2))
        return project(fit_image_to_board(points, STANDARD_BOARD), self.tips_xy)

    @property
    def is_empty(self) -> bool:
        """An image with no board."""
        return not (any(self.calibration) or self.tips)

    @property
    def has_total(self) -> bool:
        """True for a whole board, and for an image with nothing labelled in it, which totals 0."""
        return None not in self.calibration or self.is_empty

    @property
    def is_model_labelled(self) -> bool:
        return (self.labelled_by or "").strip().lower().startswith("model")

    @property
    def is_checked(self) -> bool:
        """Whether a person has made it, or has accepted it."""
        return not self.is_model_labelled or self.labelled_by == ACCEPTED

    @property
    def certainty(self) -> float | None:
        """None for any row but a teacher's."""
        stated = re.fullmatch(rf"{TEACHER_LABELLED} (\d\.\d+)", self.labelled_by or "")
        return float(stated[1]) if stated else None

    @property
    def keypoints(self) -> Keypoints:
        classes = (*CALIBRATION_CLASSES, *[DART] * len(self.tips))
        present = [pair for pair in zip(self.calibration + self.tips, classes, strict=True) if pair[0]]
        xy = np.array([point for point, _ in present]).reshape(-1, 2)
        return Keypoints(xy, np.array([kind for _, kind in present], dtype=int))

    def within(self, window: Box) -> Self:
        """With its points as fractions of `window`."""
        (x0, y0), (width, height) = window.corner.tolist(), window.size.tolist()
        calibration = tuple(
            point and ((point[0] - x0) / width, (point[1] - y0) / height) for point in self.calibration
        )
        tips = tuple(((x - x0) / width, (y - y0) / height) for x, y in self.tips)
        return replace(self, calibration=calibration, tips=tips)


def split_named(name: str) -> SplitName | None:
    return _SPLITS.get(name.strip().lower())


def split_in(name: str) -> SplitName | None:
    """The split that is a word of a file's name, as in instances_val2017."""
    return next(filter(None, map(split_named, re.findall("[A-Za-z]+", name))), None)


def split_of_path(path: str) -> SplitName | None:
    """The split that one of a file's folders is named for. CVAT's YOLO 1.1 has obj_train_data."""
    folders = (re.sub("^obj_(.*)_data$", r"\1", folder) for folder in path.split("/")[:-1])
    return next(filter(None, map(split_named, folders)), None)


class BadRow(NamedTuple):
    id: str
    path: str | None
    cause: str

    def __str__(self) -> str:
        return f"row {self.id} ({self.path}): {self.cause}" if self.path else f"row {self.id}: {self.cause}"


def report_bad_rows(labels: Path, bad: Sequence[BadRow], on_bad: OnBad, skip_option: str) -> None:
    """Stops with the list, or says what is being skipped."""
    if not bad:
        return
    lines = [f"  {row}" for row in sorted(bad, key=lambda row: natural_key(row.id))[:_MOST_LISTED]]
    if len(bad) > _MOST_LISTED:
        lines.append(f"  and {len(bad) - _MOST_LISTED} more")
    count = f"{len(bad)} bad row{'s' * (len(bad) > 1)}"
    listing = "\n".join(lines)
    if on_bad == "error":
        raise DartlitError(
            f"{labels} has {count}:\n{listing}\nFix them, or go on without them: {skip_option}"
        )
    logger.warning("Skipping %s of %s:\n%s", count, labels, listing)
