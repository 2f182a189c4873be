"""What each segment is worth, and which totals and finishes darts can make."""

from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from dartlit.domain.board import SECTORS

BULL = 25
MISS = "0"


class Segment(NamedTuple):
    number: int
    multiplier: int

    @property
    def value(self) -> int:
        return self.number * self.multiplier


SEGMENTS = {
    MISS: Segment(0, 0),
    "B": Segment(BULL, 1),
    "DB": Segment(BULL, 2),
    **{
        f"{ring}{number}": Segment(number, multiplier)
        for multiplier, ring in enumerate(("", "D", "T"), 1)
        for number in sorted(SECTORS)
    },
}


Out: TypeAlias = Literal["straight", "double", "master"]
_FINISHING_RINGS = {"straight": (1, 2, 3), "double": (2,), "master": (2, 3)}


def finishes(segment: Segment, out: Out) -> bool:
    """Whether a leg of X01 may end on it."""
    return segment.multiplier in _FINISHING_RINGS[out]


def least_left(out: Out) -> int:
    """A visit that leaves less than this, without finishing, is bust."""
    return 1 if out == "straight" else 2


@cache
def totals_of(darts: int) -> frozenset[int]:
    """Those that so many darts can make."""
    if not darts:
        return frozenset({0})
    return frozenset(total + segment.value for total in totals_of(darts - 1) for segment in SEGMENTS.values())


@cache
def can_finish(remaining: int, darts: int, out: Out) -> bool:
    last_darts = (segment for segment in SEGMENTS.values() if finishes(segment, out))
    return darts > 0 and any(remaining - last.value in totals_of(darts - 1) for last in last_darts)
