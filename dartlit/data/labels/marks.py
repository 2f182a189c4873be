"""What another tool's file says, before its class names are given a meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dartlit.data.labels.rows import BadRow, Point, SplitName

# The classes that we write, in the order of `Keypoints.classes`.
CLASS_NAMES = ("dart", "cal1", "cal2", "cal3", "cal4")
# A point is written as a box with this side, in fractions of the image.
BOX_SIZE = 0.025


class Mark(NamedTuple):
    name: str
    point: Point  # in fractions of the image


@dataclass
class MarkedImage:
    id: str
    path: str  # as the source names it
    places: list[Path]  # where the tool would have put it, the likeliest first
    marks: list[Mark] = field(default_factory=list)
    split: SplitName | None = None
    labelled_by: str | None = None
    size: tuple[float, float] | None = None  # width and height, where the source states them


@dataclass
class MarkedSet:
    images: list[MarkedImage] = field(default_factory=list)
    bad: list[BadRow] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # declared, whether used or not
    files: list[Path] = field(default_factory=list)  # that were read

    def extend(self, other: "MarkedSet") -> None:
        self.images += other.images
        self.bad += other.bad
        self.classes += other.classes
        self.files += other.files


def forward_slashes(path: str) -> str:
    return path.replace("\\", "/")


def middle_of(flat: Sequence[float]) -> Point:
    """Of the box around x, y, x, y and so on."""
    xs, ys = flat[::2], flat[1::2]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def in_fractions(marks: Iterable[Mark], width: float, height: float) -> list[Mark]:
    return [Mark(name, (x / width, y / height)) for name, (x, y) in marks]
