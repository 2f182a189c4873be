"""One leg of each kind of game."""

from collections.abc import Sequence
from typing import NamedTuple

from dartlit.domain.games.checkout import checkout
from dartlit.domain.games.segments import BULL, Segment

CRICKET_NUMBERS = (20, 19, 18, 17, 16, 15, BULL)
_CLOSED = 3


class VisitResult(NamedTuple):
    counted: int = 0  # its first darts: those after a bust or a win are not
    points: int = 0
    bust: bool = False
    won: bool = False
    # What the three-dart average is of: points, or in Cricket marks.
    merit: int = 0


class Leg:
    """Free practice, which only adds up."""

    def __init__(self, players: int, start: int = 0) -> None:
        self.scores = [start] * players
        self.marks: list[dict[int, int]] = [{} for _ in range(players)]

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        points = sum(dart.value for dart in darts)
        self.scores[player] += points
        return VisitResult(len(darts), points, merit=points)

    def hint(self, player: int, darts_left: int) -> tuple[str, ...]:
        return ()


class X01Leg(Leg):
    def __init__(self, players: int, start: int, double_out: bool) -> None:
        super().__init__(players, start)
        self._double_out = double_out

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        points = 0
        for count, dart in enumerate(darts, 1):
            points += dart.value
            left = self.scores[player] - points
            if left == 0 and (dart.multiplier == 2 or not self._double_out):
                self.scores[player] = 0
                return VisitResult(count, points, won=True, merit=points)
            if left < (2 if self._double_out else 1):
                return VisitResult(count, bust=True)
        self.scores[player] -= points
        return VisitResult(len(darts), points, merit=points)

    def hint(self, player: int, darts_left: int) -> tuple[str, ...]:
        return checkout(self.scores[player], darts_left, self._double_out)


class CricketLeg(Leg):
    """A number that a player has closed scores while any other has it open."""

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.marks = [dict.fromkeys(CRICKET_NUMBERS, 0) for _ in range(players)]

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        own, start, merit = self.marks[player], self.scores[player], 0
        for count, (number, multiplier) in enumerate(darts, 1):
            if number not in own:
                continue
            closing = min(multiplier, _CLOSED - own[number])
            own[number] += closing
            scoring = (multiplier - closing) * any(marks[number] < _CLOSED for marks in self.marks)
            self.scores[player] += scoring * number
            merit += closing + scoring
            if min(own.values()) == _CLOSED and self.scores[player] == max(self.scores):
                return VisitResult(count, self.scores[player] - start, won=True, merit=merit)
        return VisitResult(len(darts), self.scores[player] - start, merit=merit)
