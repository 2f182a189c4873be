"""One game: its rules, its players and its moves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from dartlit.domain.games.moves import Dart, Move, Visit, visits_of
from dartlit.domain.games.standing import Rules, Standing, standing_of


@dataclass(frozen=True)
class Game:
    id: int
    started: str  # ISO 8601
    rules: Rules
    players: tuple[str, ...]
    moves: tuple[Move, ...] = ()

    @cached_property
    def visits(self) -> list[Visit]:
        return visits_of(self.moves)

    @cached_property
    def standing(self) -> Standing:
        return standing_of(self.rules, len(self.players), self.visits)

    @cached_property
    def darts(self) -> dict[int, tuple[int, Dart]]:
        """By id, each with the index of its visit."""
        return {dart.id: (index, dart) for index, visit in enumerate(self.visits) for dart in visit.darts}

    @property
    def title(self) -> str:
        return str(self.rules.start) if self.rules.kind == "x01" else self.rules.kind.capitalize()

    def after(self, move: Move) -> Self:
        return replace(self, moves=(*self.moves, move))

    def undone(self) -> Self:
        return replace(self, moves=self.moves[:-1])
