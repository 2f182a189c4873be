"""A game is a list of moves. Its visits follow from them, and undoing drops one."""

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
class Transfer:
    """The dart belongs to another visit, of `player`. One past the last visit begins a new one."""

    dart: int
    visit: int
    player: int
    move: Literal["transfer"] = "transfer"


@dataclass(frozen=True)
class Assign:
    """The whole visit is `player`'s."""

    visit: int
    player: int
    move: Literal["assign"] = "assign"


@dataclass(frozen=True)
class Total:
    """A whole visit, of which only the sum is known. It passes the turn."""

    visit: int
    player: int
    points: int
    darts: int
    move: Literal["total"] = "total"


@dataclass(frozen=True)
class Pass:
    player: int
    takeout: bool = False  # the cameras saw the darts pulled
    move: Literal["pass"] = "pass"


Move: TypeAlias = Add | Correct | Remove | Advance | Transfer | Assign | Total | Pass


@dataclass
class Visit:
    """Who threw it is a fact, which no change of a score alters. Until somebody has, the rules say."""

    player: int | None = None
    darts: list[Dart] = field(default_factory=list)
    total: Total | None = None

    @property
    def is_thrown(self) -> bool:
        return bool(self.darts or self.total)


def visits_of(moves: Iterable[Move]) -> list[Visit]:
    """The last is the one being thrown."""
    visits, visit_of, assigned = [Visit()], dict[int, Visit](), set[int]()
    for move in moves:
        match move:
            case Add():
                visit = visit_of[move.dart.id] = visits[move.visit]
                visit.player = move.player
                visit.darts.append(move.dart)
            case Pass():
                if not visits[-1].darts:
                    visits[-1].player = move.player
                visits.append(Visit())
            case Total():
                visits[move.visit].player, visits[move.visit].total = move.player, move
                if move.visit == len(visits) - 1:
                    visits.append(Visit())
            case Assign():
                visits[move.visit].player = move.player
                assigned.add(move.visit)
            case Transfer():
                if move.visit == len(visits):
                    visits.append(Visit())
                _transfer(visit_of[move.dart], visits[move.visit], move)
                visit_of[move.dart] = visits[move.visit]
            case _:
                _amend(visit_of[move.dart], move)
    if not visits[-1].darts and len(visits) - 1 not in assigned:
        visits[-1].player = None
    return visits


def _take_out(visit: Visit, dart_id: int) -> tuple[int, Dart]:
    index = [dart.id for dart in visit.darts].index(dart_id)
    return index, visit.darts.pop(index)


def _transfer(source: Visit, target: Visit, move: Transfer) -> None:
    _, dart = _take_out(source, move.dart)
    # Ids grow with time.
    target.darts.insert(sum(other.id < dart.id for other in target.darts), dart)
    target.player = move.player


def _amend(visit: Visit, move: Correct | Remove | Advance) -> None:
    index, dart = _take_out(visit, move.dart)
    if isinstance(move, Advance):
        visit.darts.insert(max(index - 1, 0), dart)
    elif isinstance(move, Correct):
        placed = move.placed or (dart.placed if move.segment == dart.segment and not move.bounced else None)
        changed = replace(dart, segment=move.segment, placed=placed, bounced=move.bounced, checked=True)
        visit.darts.insert(index, changed)
