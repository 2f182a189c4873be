"""The board, in millimetres from the bull: x right, y down, angles clockwise from straight up."""

import math
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dartlit.domain.arrays import Floats

SECTORS = (20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5)
SECTOR_DEGREES = 360 / len(SECTORS)
WIRE_DEGREES = (np.arange(len(SECTORS)) - 0.5) * SECTOR_DEGREES

CALIBRATION_NAMES = ("top", "bottom", "left", "right")
CALIBRATION_DEGREES = (-9.0, 171.0, 261.0, 81.0)


class Score(NamedTuple):
    segment: str
    value: int


def polar_to_board(radius_mm: ArrayLike, degrees: ArrayLike) -> Floats:
    """Broadcasts its arguments to points `[..., 2]`."""
    radius, angle = np.asarray(radius_mm, dtype=float), np.radians(np.asarray(degrees, dtype=float))
    return np.stack([radius * np.sin(angle), -radius * np.cos(angle)], axis=-1)


@dataclass(frozen=True)
class Board:
    """The radius of each ring's wire. The defaults are those of the DeepDarts benchmark."""

    double_bull_mm: float = 6.35
    bull_mm: float = 15.9
    treble_inner_mm: float = 97.4
    treble_outer_mm: float = 107.4
    double_inner_mm: float = 160.0
    double_outer_mm: float = 170.0

    def __post_init__(self) -> None:
        if not all(inner < outer for inner, outer in pairwise((0, *self.radii_mm, math.inf))):
            raise ValueError(f"the board's radii must grow from the bull outwards, got {self.radii_mm}")

    @cached_property
    def radii_mm(self) -> tuple[float, ...]:
        return astuple(self)

    @cached_property
    def calibration_mm(self) -> Floats:
        return polar_to_board(self.double_outer_mm, CALIBRATION_DEGREES)

    def score_at(self, x_mm: float, y_mm: float) -> Score:
        """A point on a ring's wire belongs to the inner side."""
        radius = math.hypot(x_mm, y_mm)
        if radius <= self.double_bull_mm:
            return Score("DB", 50)
        if radius <= self.bull_mm:
            return Score("B", 25)
        if radius > self.double_outer_mm:
            return Score("0", 0)
        degrees = math.degrees(math.atan2(x_mm, -y_mm))
        sector = SECTORS[math.floor(degrees / SECTOR_DEGREES + 0.5) % len(SECTORS)]
        if radius > self.double_inner_mm:
            return Score(f"D{sector}", 2 * sector)
        if self.treble_inner_mm < radius <= self.treble_outer_mm:
            return Score(f"T{sector}", 3 * sector)
        return Score(str(sector), sector)


STANDARD_BOARD = Board()
# The soft-tip board's radii were measured in photos of one electronic board, scaled to a double ring of 170.
NAMED_BOARDS = {"regulation": STANDARD_BOARD, "soft": Board(7.5, 20.6, 96.3, 108.6, 158.7, 170.0)}


def board_named(name: str) -> Board:
    """One of `NAMED_BOARDS`, or six radii with commas between them."""
    if name in NAMED_BOARDS:
        return NAMED_BOARDS[name]
    try:
        return Board(**dict(zip(asdict(STANDARD_BOARD), map(float, name.split(",")), strict=True)))
    except ValueError as error:
        raise ValueError(
            f"expected {', '.join(NAMED_BOARDS)}, or the six radii of the board's wires in mm, from the bull "
            f"outwards, as in 6.35,15.9,97.4,107.4,160,170. Got {name!r}"
        ) from error
