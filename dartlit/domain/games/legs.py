"""One leg of each kind of game."""

from collections.abc import Sequence
from typing import NamedTuple

from dartlit.domain.games.checkout import checkout
from dartlit.domain.games.segments import BULL, Out, Segment, can_finish, finishes, least_left

CRICKET_NUMBERS = (20, 19, 18, 17, 16, 15, BULL)
_CLOSED = 3
# The 0 stands for having finished.
_CLOCK_TARGETS = (*range(1, 21), BULL, 0)


class VisitResult(NamedTuple):
    counted: int = 0  # its first darts: those after a bust or a win are not
    points: int = 0
    bust: bool = False
    won: bool = False
    # What the three-dart average is of: points, Cricket's marks, or the targets hit in Around the Clock.
    for_average: int = 0


class Leg:
    """Free practice, which only adds up."""

    def __init__(self, players: int, start: int = 0) -> None:
        self.scores = [start] * players
        self.marks: list[dict[int, int]] = [{} for _ in range(players)]

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        return self.play_total(player, sum(dart.value for dart in darts), len(darts))

    def play_total(self, player: int, points: int, darts: int) -> VisitResult:
        self.scores[player] += points
        return VisitResult(darts, points, for_average=points)

    def hint(self, player: int, darts_left: int) -> tuple[str, ...]:
        return ()


class X01Leg(Leg):
    def __init__(self, players: int, start: int, double_in: bool, out: Out) -> None:
        super().__init__(players, start)
        self._start, self._double_in, self._out = start, double_in, out

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        points = 0
        for count, dart in enumerate(darts, 1):
            must_open = self._double_in and self.scores[player] - points == self._start
            points += 0 if must_open and dart.multiplier != 2 else dart.value
            if self.scores[player] - points < least_left(self._out):
                return self._score(player, points, count, finishes(dart, self._out))
        return self._score(player, points, len(darts), False)

    def play_total(self, player: int, points: int, darts: int) -> VisitResult:
        return self._score(player, points, darts, can_finish(points, darts, self._out))

    def hint(self, player: int, darts_left: int) -> tuple[str, ...]:
        return checkout(self.scores[player], darts_left, self._out)

    def _score(self, player: int, points: int, darts: int, may_finish: bool) -> VisitResult:
        left = self.scores[player] - points
        won = left == 0 and may_finish
        if left < least_left(self._out) and not won:
            return VisitResult(darts, bust=True)
        self.scores[player] = left
        return VisitResult(darts, points, won=won, for_average=points)


class ClockLeg(Leg):
    """Around the Clock. A player's score is the number to hit next, in any of its rings."""

    def __init__(self, players: int) -> None:
        super().__init__(players, _CLOCK_TARGETS[0])

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        hits = 0
        for count, dart in enumerate(darts, 1):
            if dart.number == self.scores[player]:
                self.scores[player], hits = _CLOCK_TARGETS[_CLOCK_TARGETS.index(dart.number) + 1], hits + 1
                if not self.scores[player]:
                    return VisitResult(count, won=True, for_average=hits)
        return VisitResult(len(darts), for_average=hits)


class CricketLeg(Leg):
    """A number that a player has closed scores while any other has it open."""

    def __init__(self, players: int) -> None:
        super().__init__(players)
        self.marks = [dict.fromkeys(CRICKET_NUMBERS, 0) for _ in range(players)]

    def play(self, player: int, darts: Sequence[Segment]) -> VisitResult:
        marks, start, made = self.marks[player], self.scores[player], 0
        for count, (number, multiplier) in enumerate(darts, 1):
            if number not in marks:
                continue
            closing = min(multiplier, _CLOSED - marks[number])
            marks[number] += closing
            scoring = (multiplier - closing) * any(other[number] < _CLOSED for other in self.marks)
            self.scores[player] += scoring * number
            made += closing + scoring
            if min(marks.values()) == _CLOSED and self.scores[player] == max(self.scores):
                return VisitResult(count, self.scores[player] - start, won=True, for_average=made)
        return VisitResult(len(darts), self.scores[player] - start, for_average=made)
