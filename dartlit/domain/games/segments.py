"""What each segment's name is worth."""

from typing import NamedTuple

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
