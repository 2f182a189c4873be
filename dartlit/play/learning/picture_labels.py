"""A picture's label, from what its game now says of the darts in it."""

import numpy as np

from dartlit.data.labels.rows import MODEL_LABELLED, Point, Row
from dartlit.domain.board import Board
from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Dart
from dartlit.play.games.records import Picture

CORRECTED = "corrected by a player"


def label_of(picture: Picture, game: Game, board: Board) -> Row | None:
    """None where a dart that is in the picture, or may be, has no known place."""
    darts = darts_in(picture, game)
    if darts is None or not all(dart.board_mm for dart in darts):
        return None
    if picture.asked_for and not any(dart.placed and dart.placed.moment == picture.moment for dart in darts):
        return None
    projected = picture.projection(board).to_image(
        np.reshape([dart.board_mm or () for dart in darts], (-1, 2))
    )
    tips: tuple[Point, ...] = tuple((x, y) for x, y in projected.round(5).tolist() if 0 < x < 1 and 0 < y < 1)
    untouched = {dart.id for dart in darts} == set(picture.darts) and not any(dart.placed for dart in darts)
    return Row(
        str(picture.id),
        picture.folder,
        picture.name,
        picture.calibration,
        tips,
        split=picture.split,
        labelled_by=MODEL_LABELLED if untouched else CORRECTED,
    )


def is_corrected(picture: Picture, game: Game) -> bool:
    """Whether a person has placed or removed a dart of it, even if another leaves it with no label."""
    if any(dart not in game.darts and dart in game.entered for dart in picture.darts):
        return True
    return any(dart.placed and shows(picture, dart) for dart in _darts_near(picture, game))


def shows(picture: Picture, dart: Dart) -> bool:
    """For a dart of the picture's visit."""
    return dart.id in picture.darts or bool(dart.placed and dart.placed.moment <= picture.moment)


def _darts_near(picture: Picture, game: Game) -> list[Dart]:
    """Darts of the visit before are in the picture too, where the turn was passed without pulling them."""
    visits = {picture.visit, *(game.darts[dart][0] for dart in picture.darts if dart in game.darts)}
    return [dart for visit in sorted(visits) if visit < len(game.visits) for dart in game.visits[visit].darts]


def darts_in(picture: Picture, game: Game) -> list[Dart] | None:
    """None where that is not known."""
    if picture.may_hold_other_darts or picture.visit >= len(game.visits) or set(picture.darts) - game.entered:
        return None
    darts = []
    for dart in _darts_near(picture, game):
        if shows(picture, dart):
            darts.append(dart)
        # Nobody knows when a missed dart came, nor whether one from before a restart still stands.
        elif dart.id < picture.moment if dart.seen else not dart.bounced:
            return None
    return darts
