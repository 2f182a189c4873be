"""The pictures that models are judged on, and what players have said of the darts in them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from dartlit.domain.games.game import Game
from dartlit.play.games.records import Picture
from dartlit.play.learning.corrections import was_wrong
from dartlit.play.learning.picture_labels import darts_in

# As a share of a picture: how far the board's four points may lie from where they did, in one view.
_SAME_VIEW = 0.015
_MOST_PICTURES = 90


class Arrival(NamedTuple):
    """A picture, and the segments that the game has for the darts that are new in it."""

    picture: Picture
    segments: list[str]
    is_corrected: bool

    @property
    def darts(self) -> int:
        """One that was invented and removed counts too."""
        return max(1, len(self.segments))


# One visit's pictures, by camera, each camera's in the order in which they were taken.
PicturedVisit: TypeAlias = dict[int, list[Arrival]]


def is_same_view(first: Picture, second: Picture) -> bool:
    return bool(np.abs(np.subtract(first.calibration, second.calibration)).max() < _SAME_VIEW)


def of_current_view(pictures: Sequence[Picture]) -> list[Picture]:
    """Those that were taken from where the cameras of the latest pictures now are."""
    latest = {picture.camera: picture for picture in pictures[-_MOST_PICTURES:]}
    return [own for own in pictures if own.camera in latest and is_same_view(own, latest[own.camera])]


def visits_to_judge(pictures: Iterable[Picture], games: Mapping[int, Game]) -> list[PicturedVisit]:
    """The latest of them."""
    grouped = defaultdict[tuple[int, int], dict[int, list[Picture]]](lambda: defaultdict(list))
    for picture in pictures:
        grouped[picture.game, picture.visit][picture.camera].append(picture)
    visits, count = [], 0
    for (game, _), cameras in reversed(grouped.items()):
        visit = {camera: found for camera, own in cameras.items() if (found := _arrivals(own, games[game]))}
        if visit and count < _MOST_PICTURES:
            visits.append(visit)
            count += sum(map(len, visit.values()))
    return visits[::-1]


def _arrivals(pictures: Sequence[Picture], game: Game) -> list[Arrival]:
    arrivals, earlier = [], set[int]()
    for picture in pictures:
        darts = darts_in(picture, game)
        # As before a missed dart. The next picture whose darts are known is judged on all that came since.
        if darts is None:
            continue
        if any(dart.bounced for dart in darts):
            break
        new = [dart for dart in darts if dart.id not in earlier]
        was_removed = any(dart not in game.darts for dart in set(picture.darts) - earlier)
        earlier |= {*picture.darts, *(dart.id for dart in darts)}
        if new or was_removed:
            is_corrected = was_removed or any(map(was_wrong, new))
            arrivals.append(Arrival(picture, sorted(dart.segment for dart in new), is_corrected))
    return arrivals
