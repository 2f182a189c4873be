"""From a game's visits to its scores, and whose turn it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dartlit.domain.games.legs import ClockLeg, CricketLeg, Leg, VisitResult, X01Leg
from dartlit.domain.games.moves import Visit
from dartlit.domain.games.segments import SEGMENTS, Out
from dartlit.domain.visits import DARTS_A_VISIT


@dataclass(frozen=True)
class Rules:
    kind: Literal["x01", "cricket", "clock", "practice"] = "practice"
    start: Literal[301, 501, 701] = 501
    double_in: bool = False
    out: Out = "double"
    legs: int = 1  # to win a set
    sets: int = 1  # to win the game
    first: int = 0  # the player who begins

    @property
    def takes_totals(self) -> bool:
        """Whether a visit's sum is enough to score it."""
        return self.kind in ("x01", "practice")

    def new_leg(self, players: int) -> Leg:
        if self.kind == "x01":
            return X01Leg(players, self.start, self.double_in, self.out)
        return {"cricket": CricketLeg, "clock": ClockLeg, "practice": Leg}[self.kind](players)


class Played(NamedTuple):
    player: int
    leg: int  # from 0
    result: VisitResult
    darts: int  # that the average is over
    score: int  # the player's, afterwards


class Standing(NamedTuple):
    visits: list[Played]
    leg: Leg
    legs_won: list[int]  # in this set
    sets_won: list[int]
    winner: int | None

    @property
    def player(self) -> int:
        return self.visits[-1].player

    @property
    def darts_left(self) -> int:
        result = self.visits[-1].result
        return 0 if result.bust or self.winner is not None or result.won else DARTS_A_VISIT - result.counted

    @property
    def checkout(self) -> tuple[str, ...]:
        return self.leg.hint(self.player, self.darts_left)


def standing_of(rules: Rules, players: int, visits: Sequence[Visit]) -> Standing:
    """The last visit is still open. Those after the game was won count for nothing."""
    leg, legs_won, sets_won, winner = rules.new_leg(players), [0] * players, [0] * players, None
    played: list[Played] = []
    number, due = 0, rules.first
    for index, visit in enumerate(visits):
        if played and played[-1].result.won and winner is None:
            leg, number = rules.new_leg(players), number + 1
            if rules.legs in legs_won:
                legs_won = [0] * players
            # Players take turns to begin a set, and within it to begin a leg.
            due = (rules.first + sum(sets_won) + sum(legs_won)) % players
        player = due if visit.player is None else visit.player
        result, darts = VisitResult(), 0
        if winner is None:
            result = _play(leg, player, visit)
            # Darts that missed the board altogether are seen by no camera.
            used_up = result.bust or (index < len(visits) - 1 and not result.won)
            darts = DARTS_A_VISIT if used_up else result.counted
            legs_won[player] += result.won
            sets_won[player] += legs_won[player] == rules.legs
            winner = player if sets_won[player] == rules.sets else None
        played.append(Played(player, number, result, darts, leg.scores[player]))
        due = (player + 1) % players
    return Standing(played, leg, legs_won, sets_won, winner)


def _play(leg: Leg, player: int, visit: Visit) -> VisitResult:
    if visit.total:
        return leg.play_total(player, visit.total.points, visit.total.darts)
    return leg.play(player, [SEGMENTS[dart.segment] for dart in visit.darts[:DARTS_A_VISIT]])


def three_dart_average(visits: Sequence[Played]) -> float | None:
    darts = sum(visit.darts for visit in visits)
    return DARTS_A_VISIT * sum(visit.result.for_average for visit in visits) / darts if darts else None
