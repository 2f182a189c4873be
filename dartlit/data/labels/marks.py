"""What another tool's file says, before its class names are given a meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from dartlit.data.labels.rows import MISSING_POINTS, BadRow, Point, SplitName
from dartlit.media.files import Listing

# The classes that we write, in the order of `Keypoints.classes`.
CLASS_NAMES = ("dart", "cal1", "cal2", "cal3", "cal4")
# A point is written as a box with this side, in fractions of the image.
BOX_SIZE = 0.025


class Mark(NamedTuple):
    """In fractions of the image."""

    name: str
    point: Point | None  # None for a line or a mask, which stand for no one point
    size: Point = (0, 0)  # of the shape whose centre the point is

    @classmethod
    def around(cls, name: str, flat: Sequence[float]) -> Self:
        """The box around x, y, x, y and so on."""
        (x0, x1), (y0, y1) = ((min(values), max(values)) for values in (flat[::2], flat[1::2]))
        return cls(name, ((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0))

    @property
    def is_absent(self) -> bool:
        """Tools put a keypoint that was not placed at the origin, or before it."""
        if self.point is None:
            return False
        return self.point in MISSING_POINTS or (self.size == (0, 0) and max(self.point) < 0)


@dataclass
class MarkedImage:
    id: str
    path: str  # as the source names it
    places: list[Path]  # where the tool would have put it, the likeliest first
    marks: list[Mark] = field(default_factory=list)
    split: SplitName | None = None
    labelled_by: str | None = None
    size: tuple[float, float] | None = None  # width and height, where the source states them
    # False where the source lists an image in the same way whether or not anybody has looked at it.
    was_looked_at: bool = True


@dataclass
class MarkedSet:
    images: list[MarkedImage] = field(default_factory=list)
    bad: list[BadRow] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # declared, whether used or not
    files: list[Path] = field(default_factory=list)  # that were read
    poses: dict[str, list[str]] = field(default_factory=dict)  # the keypoints of each class that has several
    left_out: Counter[str] = field(default_factory=Counter)  # by what they are

    def extend(self, other: "MarkedSet") -> None:
        self.images += other.images
        self.bad += other.bad
        self.classes += other.classes
        self.files += other.files
        self.poses |= other.poses
        self.left_out += other.left_out

    def account_for(self, listing: Listing) -> None:
        """What a folder's listing lacks may be labels."""
        self.bad += [
            BadRow(str(path), None, f"cannot read it: {why}") for path, why in listing.unreadable.items()
        ]
        self.left_out.update(listing.passed_over.values())


def forward_slashes(path: str) -> str:
    return path.replace("\\", "/")


def numbered_keypoints(name: str, count: int) -> list[str]:
    """For a pose whose keypoints have no names."""
    return [f"{name}:{index + 1}" for index in range(count)]


def in_fractions(marks: Iterable[Mark], width: float, height: float) -> list[Mark]:
    if min(width, height) <= 0:
        raise ValueError(f"its size is {width:g}×{height:g}")
    return [
        Mark(name, point and (point[0] / width, point[1] / height), (across / width, down / height))
        for name, point, (across, down) in marks
    ]
