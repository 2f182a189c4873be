"""Each player's statistics over all games. A change costs one game, however many there are."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from dartlit.domain.games.game import Game
from dartlit.domain.games.statistics import Counts, Tally, tallies_of

_MOST_HITS = 2000


class History:
    def __init__(self, games: Iterable[Game]) -> None:
        self._counts = defaultdict[str, Counts](Counter)
        self._tallies = defaultdict[str, dict[int, Tally]](dict)
        for game in games:
            self.update(game)

    def update(self, game: Game) -> None:
        for name, tally in zip(game.players, tallies_of(game), strict=True):
            self._counts[name].subtract(self._tallies[name].get(game.id, Tally()).counts)
            self._counts[name].update(tally.counts)
            self._tallies[name][game.id] = tally

    def players(self) -> dict[str, Tally]:
        """Those who have thrown, by name, with their latest hits."""
        return {name: self._total_of(name) for name in sorted(self._counts) if +self._counts[name]}

    def _total_of(self, name: str) -> Tally:
        hits = (hit for tally in reversed(self._tallies[name].values()) for hit in reversed(tally.hits))
        return Tally(+self._counts[name], list(islice(hits, _MOST_HITS)))
