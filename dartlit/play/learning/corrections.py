"""How often players have had to correct the cameras."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Dart
from dartlit.play.games.records import Switch

_LEAST_DARTS, _MOST_POINTS = 30, 24
# Players who make this many corrections in so many darts are taken to check them.
_CORRECTIONS, _LATEST_DARTS = 3, 300


class Stretch(NamedTuple):
    first: int  # the count of the darts before it
    darts: int
    corrections: int


def was_wrong(dart: Dart) -> bool:
    """A dart that falls out later was scored right."""
    return not dart.bounced and (dart.seen is None or dart.seen.segment != dart.segment)


def corrected_darts(games: Iterable[Game]) -> dict[int, bool]:
    """By id, in order: the darts of the visits that cameras saw, and whether a player had to mend each."""
    darts: dict[int, bool] = {}
    for game in games:
        seen = {move.dart.id for move in game.moves if isinstance(move, Add) and move.dart.seen}
        darts |= dict.fromkeys(seen - game.darts.keys(), True)
        for visit in game.visits:
            if any(dart.seen or dart.placed for dart in visit.darts):
                darts |= {dart.id: was_wrong(dart) for dart in visit.darts}
    return dict(sorted(darts.items()))


def players_correct(games: Iterable[Game]) -> bool:
    return sum(list(corrected_darts(games).values())[-_LATEST_DARTS:]) >= _CORRECTIONS


def over_time(games: Iterable[Game], switches: Sequence[Switch]) -> tuple[list[Stretch], list[int]]:
    """Stretches of about equal length, none across a switch, and the number of darts before each switch."""
    darts = corrected_darts(games)
    ids, corrected = list(darts), list(darts.values())
    counts, length = (
        [bisect_left(ids, own.moment + 1) for own in switches],
        max(_LEAST_DARTS, len(ids) // _MOST_POINTS),
    )
    stretches = []
    for start, end in pairwise(sorted({0, *counts, len(ids)})):
        parts = max(1, (end - start) // length)
        for first, last in pairwise(start + (end - start) * part // parts for part in range(parts + 1)):
            stretches.append(Stretch(first, last - first, sum(corrected[first:last])))
    return stretches, counts
