"""What a home keeps beside its games."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board
from dartlit.domain.projection import NO_DISTORTION, Lens, Projection

STARTER_NAME = "starter"


@dataclass(frozen=True)
class Picture:
    """One camera's crop of the board. Its label follows from the game, so corrections and undo reach it."""

    id: int
    moment: int  # shared by the cameras' pictures of one instant, and growing with time
    game: int
    visit: int
    camera: int
    calibration: tuple[tuple[float, float], ...]
    darts: tuple[int, ...]  # those that the cameras had seen arrive
    # The same for a whole visit and for good, so that no model is judged on what another was trained on.
    split: Literal["train", "val"]
    asked_for: bool = False  # by a person, to place a missed dart on
    file_bytes: int = 0
    board: Board | None = None  # None for the model's
    lens: Lens = NO_DISTORTION
    may_hold_other_darts: bool = False
    is_missing: bool = False  # its file, which may come back
    # Of the row that was last written to labels.json, by which a person's edit of it is noticed.
    checksum: int | None = None
    is_edited: bool = False

    def projection(self, usual: Board) -> Projection:
        return Projection(np.array(self.calibration), self.board or usual, self.lens)

    @property
    def folder(self) -> str:
        return f"game-{self.game}/visit-{self.visit + 1}"

    @property
    def name(self) -> str:
        return f"{self.id}.jpg"

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"


class Twenty(NamedTuple):
    """Where a person has said that one camera's 20 is."""

    degrees: float  # clockwise from up in the picture
    mirrored: bool | None  # None leaves it to the model


class Versus(NamedTuple):
    """The percentages that two models got right, of so many real darts, rendered darts or whole pictures."""

    kind: Literal["darts", "rendered", "pictures"]
    number: int
    old: float
    new: float


@dataclass(frozen=True)
class Trial:
    """A model that was made here against the one that was in use, on pictures that neither was trained on."""

    name: str
    made: str  # ISO 8601
    against: str
    trained_on: int
    figures: tuple[Versus, ...] = ()  # none until it has been judged
    is_better: bool = False
    seconds: int | None = None  # that making and judging it took


class Brought(NamedTuple):
    """A model or a labelled folder from elsewhere."""

    name: str  # of its folder in the home
    title: str
    made: str
    photos: int = 0


class Switch(NamedTuple):
    moment: int
    name: str
    made: str


@dataclass(frozen=True)
class Settings:
    game: int | None = None  # the one that is on
    cameras: tuple[str, ...] = ()
    twenties: tuple[tuple[str, Twenty], ...] = ()  # by camera
    board: str | None = None  # by its name, or None to measure it
    keep_pictures: bool = True
    most_megabytes: int = 500
    model: str = STARTER_NAME
    switches: tuple[Switch, ...] = ()
    trials: tuple[Trial, ...] = ()
    brought_models: tuple[Brought, ...] = ()
    brought_sets: tuple[Brought, ...] = ()
    improves_itself: bool = True
    # The moments up to which a model was last trained, and up to which the one in use was last judged.
    tried_at: int = 0
    reviewed_at: int = 0
    last_id: int = 0
    pictured_visits: int = 0


def points_of(calibration: Floats) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in calibration.round(5).tolist())
