"""A game is a list of moves. Its visits follow from them, and undoing drops the last."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Place:
    """Where a person put a tip, and on the pictures of which moment."""

    board_mm: tuple[float, float]
    moment: int


@dataclass(frozen=True)
class Sighting:
    """What the cameras made of a dart."""

    segment: str
    board_mm: tuple[float, float]
    confidence: float
    wire_mm: float
    runner_up: str


@dataclass(frozen=True)
class Dart:
    id: int
    segment: str
    seen: Sighting | None = None
    placed: Place | None = None
    bounced: bool = False
    checked: bool = False  # by a person

    @property
    def board_mm(self) -> tuple[float, float] | None:
        """None where a person has named a segment and no place."""
        if self.placed:
            return self.placed.board_mm
        agrees = self.seen and self.seen.segment == self.segment and not self.bounced
        return self.seen.board_mm if self.seen and agrees else None


@dataclass(frozen=True)
class Add:
    visit: int  # from 0
    player: int
    dart: Dart
    move: Literal["add"] = "add"


@dataclass(frozen=True)
class Correct:
    dart: int
    segment: str
    placed: Place | None = None
    bounced: bool = False
    move: Literal["correct"] = "correct"


@dataclass(frozen=True)
class Remove:
    dart: int
    move: Literal["remove"] = "remove"


@dataclass(frozen=True)
class Advance:
    """The dart was thrown before the one that precedes it."""

    dart: int
    move: Literal["advance"] = "advance"


@dataclass(frozen=True)
class Pass:
    player: int
    move: Literal["pass"] = "pass"


Move: TypeAlias = Add | Correct | Remove | Advance | Pass


@dataclass
class Visit:
    """Who threw it is a fact, which no correction changes. Until somebody has, the rules say who is next."""

    player: int | None = None
    darts: list[Dart] = field(default_factory=list)
    removed: list[Dart] = field(default_factory=list)


def visits_of(moves: Iterable[Move]) -> list[Visit]:
    """The last is the one being thrown."""
    visits, visit_of = [Visit()], dict[int, Visit]()
    for move in moves:
        if isinstance(move, Pass):
            visits[-1].player = move.player
            visits.append(Visit())
        elif isinstance(move, Add):
            visit = visit_of[move.dart.id] = visits[move.visit]
            visit.player = move.player
            visit.darts.append(move.dart)
        else:
            _amend(visit_of[move.dart], move)
    if not visits[-1].darts:
        visits[-1].player = None
    return visits


def _amend(visit: Visit, move: Correct | Remove | Advance) -> None:
    index = [dart.id for dart in visit.darts].index(move.dart)
    dart = visit.darts.pop(index)
    if isinstance(move, Remove):
        visit.removed.append(dart)
    elif isinstance(move, Advance):
        visit.darts.insert(max(index - 1, 0), dart)
    else:
        placed = move.placed or (dart.placed if move.segment == dart.segment and not move.bounced else None)
        changed = replace(dart, segment=move.segment, placed=placed, bounced=move.bounced, checked=True)
        visit.darts.insert(index, changed)
