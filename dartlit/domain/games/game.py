"""One game: its rules, its players and its moves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from dartlit.domain.games.moves import Add, Assign, Dart, Move, Pass, Total, Transfer, Visit, visits_of
from dartlit.domain.games.standing import Rules, Standing, standing_of
from dartlit.domain.visits import DARTS_A_VISIT

_TITLES = {"cricket": "Cricket", "clock": "Around the Clock", "practice": "Practice"}


@dataclass(frozen=True)
class Game:
    id: int
    started: str  # ISO 8601
    rules: Rules
    players: tuple[str, ...]
    moves: tuple[Move, ...] = ()
    # For redoing, each with the position that it had. The latest is the last.
    undone: tuple[tuple[int, Move], ...] = ()
    # The recordings that were scored into it, by fingerprint, each with how many of its frames were.
    recordings: tuple[tuple[str, int], ...] = ()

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

    @cached_property
    def entered(self) -> set[int]:
        """The ids of its darts, with those that were removed since."""
        return {move.dart.id for move in self.moves if isinstance(move, Add)}

    @property
    def title(self) -> str:
        return _TITLES.get(self.rules.kind) or str(self.rules.start)

    @property
    def is_unfinished(self) -> bool:
        """Practice has no end to reach."""
        return bool(self.moves) and self.standing.winner is None and self.rules.kind != "practice"

    @property
    def undo_position(self) -> int:
        """Of the move that undoing takes back. Pulled darts stay pulled, so it looks past a takeout."""
        last = self.moves[-1]
        is_takeout = isinstance(last, Pass) and last.takeout and bool(self.visits[-2].darts)
        return len(self.moves) - 1 - is_takeout

    def after(self, move: Move) -> Self:
        """A takeout is nobody's decision, so the darts that were undone can still be redone after it."""
        changes_turn = any(isinstance(undone, Pass | Total | Transfer) for _, undone in self.undone)
        can_redo = isinstance(move, Pass) and move.takeout and not changes_turn
        return replace(self, moves=(*self.moves, move), undone=self.undone if can_redo else ())

    def after_undo(self) -> Self:
        position = self.undo_position
        moves = self.moves[:position] + self.moves[position + 1 :]
        return replace(self, moves=moves, undone=(*self.undone, (position, self.moves[position])))

    def after_redo(self) -> Self:
        position, move = self.undone[-1]
        moves = (*self.moves[:position], move, *self.moves[position:])
        return replace(self, moves=moves, undone=self.undone[:-1])

    def move_to_give(self, dart_id: int, player: int) -> Transfer | Assign | None:
        """Puts a dart in the player's nearest visit that has room. None where there is no such visit."""
        index, dart = self.darts[dart_id]
        darts, players = self.visits[index].darts, len(self.players)
        earlier, later = range(index - 1, index - players, -1), range(index + 1, index + players)
        # A first dart is likely the last of the visit before, and any other the first of the next.
        for other in (*earlier, *later) if dart is darts[0] else later:
            if self._has_room(other, player):
                return Transfer(dart_id, other, player)
        if len(darts) == 1:
            return Assign(index, player)
        if index == len(self.visits) - 1:
            return Transfer(dart_id, len(self.visits), player)
        return next(
            (Transfer(dart_id, other, player) for other in earlier if self._has_room(other, player)), None
        )

    def changed_visits(self, earlier: Self) -> list[int]:
        """The indices of those that differ from `earlier`'s, or are in only one of the two."""
        counts = sorted([len(self.visits), len(earlier.visits)])
        shared = [index for index in range(counts[0]) if self.visits[index] != earlier.visits[index]]
        return [*shared, *range(*counts)]

    def _has_room(self, index: int, player: int) -> bool:
        if not 0 <= index < len(self.visits):
            return False
        visit = self.visits[index]
        return visit.player in (player, None) and not visit.total and len(visit.darts) < DARTS_A_VISIT
