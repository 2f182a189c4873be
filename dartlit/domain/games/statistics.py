"""A player's statistics. They are made of counts, so a game's can be added to a total and taken off again."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Visit
from dartlit.domain.games.segments import SEGMENTS, Out, can_finish
from dartlit.domain.games.standing import Played
from dartlit.domain.visits import DARTS_A_VISIT

# What is counted, and of which kind or size: ("darts", "x01"), or ("finishes", 170).
Counts: TypeAlias = Counter[tuple[str, str | int]]

_TONS = (180, 140, 100)


@dataclass
class Tally:
    """Of one player in one game."""

    counts: Counts = field(default_factory=Counter)
    hits: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Statistics:
    games: int
    won: int
    darts: int
    averages: dict[str, float]  # for three darts, by the kind of game
    # The rest is of X01 alone.
    first_nine: float | None
    checkouts: int
    checkout_darts: int  # thrown where that one dart could have finished
    best_leg: int | None  # in darts
    best_finish: int | None
    tons: dict[int, int]  # visits of 100 to 139, of 140 to 179, and of 180


def tallies_of(game: Game) -> list[Tally]:
    """One for each player."""
    tallies, leg_darts = [Tally() for _ in game.players], Counter[tuple[int, int]]()
    for played, visit in zip(game.standing.visits, game.visits, strict=True):
        if not played.darts:
            continue
        tally, result = tallies[played.player], played.result
        tally.counts["games", ""], tally.counts["won", ""] = 1, int(game.standing.winner == played.player)
        tally.counts["darts", game.rules.kind] += played.darts
        tally.counts["scored", game.rules.kind] += result.for_average
        tally.hits += [dart.board_mm for dart in visit.darts[: result.counted] if dart.board_mm]
        leg_darts[played.player, played.leg] += played.darts
        if game.rules.kind == "x01":
            _count_x01(tally.counts, played, visit, leg_darts[played.player, played.leg], game.rules.out)
    return tallies


def _count_x01(counts: Counts, played: Played, visit: Visit, leg_darts: int, out: Out) -> None:
    result = played.result
    if leg_darts <= 9:
        counts["first nine", "darts"] += played.darts
        counts["first nine", "points"] += result.points
    if ton := next((ton for ton in _TONS if result.points >= ton), None):
        counts["tons", ton] += 1
    if result.won:
        counts["legs", leg_darts] += 1
        counts["finishes", result.points] += 1
    # A typed total does not say how many darts went at a double.
    if not visit.total:
        counts["checkouts", "hit"] += result.won
        counts["checkouts", "darts"] += _checkout_darts(played, visit, out)


def _checkout_darts(played: Played, visit: Visit, out: Out) -> int:
    result, attempts = played.result, 0
    left = played.score + result.points
    for dart in visit.darts[: result.counted]:
        attempts += can_finish(left, 1, out)
        left -= SEGMENTS[dart.segment].value
    unseen = 0 if result.bust else played.darts - result.counted
    return attempts + unseen * can_finish(left, 1, out)


def statistics_of(counts: Counts) -> Statistics:
    def sizes(name: str) -> list[int]:
        return [int(size) for counted, size in +counts if counted == name]

    darts = {str(kind): count for (counted, kind), count in (+counts).items() if counted == "darts"}
    first_darts = counts["first nine", "darts"]
    return Statistics(
        games=counts["games", ""],
        won=counts["won", ""],
        darts=sum(darts.values()),
        averages={kind: DARTS_A_VISIT * counts["scored", kind] / count for kind, count in darts.items()},
        first_nine=DARTS_A_VISIT * counts["first nine", "points"] / first_darts if first_darts else None,
        checkouts=counts["checkouts", "hit"],
        checkout_darts=counts["checkouts", "darts"],
        best_leg=min(sizes("legs"), default=None),
        best_finish=max(sizes("finishes"), default=None),
        tons={ton: counts["tons", ton] for ton in sorted(_TONS)},
    )
