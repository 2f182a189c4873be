"""Which pictures are kept back to judge a model. Those that show the same dart stay on one side."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import Literal, TypeAlias

from dartlit.domain.games.game import Game
from dartlit.inference.follow.crops import Crop, look_alike
from dartlit.play.games.records import Picture
from dartlit.play.games.store import Store

Split: TypeAlias = Literal["train", "val"]

_VALIDATES_EVERY = 4
# Two models, or two encodings of a recording, find one tip this near. Only the nearest few are compared.
_CELL_MM, _MOST_COMPARED = 4.0, 6


def is_validation_visit(number: int) -> bool:
    """Counted from 1. The second is one, so that a small set has both splits."""
    return number % _VALIDATES_EVERY == 2


class Splits:
    def __init__(self, store: Store, crop_of: Callable[[Picture], Crop | None]) -> None:
        self._store, self._crop_of = store, crop_of
        self._of_visit: dict[tuple[int, int], Split] = {}
        self._of_dart: dict[int, Split] = {}
        # Pictures by where their newest dart is.
        self._cells = defaultdict[tuple[int, int], list[tuple[tuple[float, float], int]]](list)
        for picture in store.pictures.values():
            self.add(picture)

    def add(self, picture: Picture) -> None:
        self._of_visit[picture.game, picture.visit] = picture.split
        self._of_dart |= dict.fromkeys(picture.darts, picture.split)
        if place := _newest_place(self._store.games[picture.game], picture.darts):
            self._cells[_cell_of(place)].append((place, picture.id))

    def choose(self, game: Game, darts: tuple[int, ...], crops: list[Crop]) -> Split | None:
        """For new pictures of the visit that is being thrown. None where they belong to both sides."""
        known = [self._of_visit.get((game.id, len(game.visits) - 1)), *map(self._of_dart.get, darts)]
        if place := _newest_place(game, darts):
            known.append(self._split_of_copy(place, crops))
        if sides := {split for split in known if split}:
            return sides.pop() if len(sides) == 1 else None
        self._store.change(pictured_visits=self._store.settings.pictured_visits + 1)
        return "val" if is_validation_visit(self._store.settings.pictured_visits) else "train"

    def _split_of_copy(self, place: tuple[float, float], crops: list[Crop]) -> Split | None:
        (x, y), pictures = _cell_of(place), self._store.pictures
        cells = product((x - 1, x, x + 1), (y - 1, y, y + 1))
        near = [(math.dist(place, other), number) for cell in cells for other, number in self._cells[cell]]
        for picture in [pictures[number] for _, number in sorted(near) if number in pictures][
            :_MOST_COMPARED
        ]:
            if (earlier := self._crop_of(picture)) and any(
                look_alike(earlier, crop, place) for crop in crops
            ):
                return picture.split
        return None


def _newest_place(game: Game, darts: tuple[int, ...]) -> tuple[float, float] | None:
    seen = game.darts[darts[-1]][1].seen if darts and darts[-1] in game.darts else None
    return seen.board_mm if seen else None


def _cell_of(place: tuple[float, float]) -> tuple[int, int]:
    return round(place[0] / _CELL_MM), round(place[1] / _CELL_MM)
