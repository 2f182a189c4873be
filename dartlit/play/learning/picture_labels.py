"""A picture's label, from what its game now says of the darts in it."""

import numpy as np

from dartlit.data.labels.rows import MODEL_LABELLED, Point, Row
from dartlit.domain.board import Board
from dartlit.domain.games.moves import Dart
from dartlit.domain.homography import fit_homography, project
from dartlit.play.games.game import Game
from dartlit.play.games.records import Picture

CORRECTED = "corrected by a player"


def label_of(picture: Picture, game: Game, board: Board) -> Row | None:
    """None where a dart that is in the picture, or may be, has no known place."""
    darts = _darts_in(picture, game)
    if darts is None or not all(dart.board_mm for dart in darts):
        return None
    if picture.asked_for and not any(dart.placed and dart.placed.moment == picture.moment for dart in darts):
        return None
    to_picture = fit_homography(board.calibration_mm, np.array(picture.calibration))
    projected = project(to_picture, np.reshape([dart.board_mm or () for dart in darts], (-1, 2)))
    tips: tuple[Point, ...] = tuple((x, y) for x, y in projected.round(5).tolist() if 0 < x < 1 and 0 < y < 1)
    untouched = {dart.id for dart in darts} == set(picture.darts) and not any(dart.placed for dart in darts)
    return Row(
        str(picture.id),
        picture.folder,
        picture.name,
        picture.calibration,
        tips,
        split="val" if picture.validates else "train",
        labelled_by=MODEL_LABELLED if untouched else CORRECTED,
    )


def _darts_in(picture: Picture, game: Game) -> list[Dart] | None:
    """None where that is not known."""
    if picture.visit >= len(game.visits):
        return None
    # Darts of the visit before are in the picture too, where the turn was passed without pulling them.
    visits = game.visits[max(picture.visit - 2, 0) : picture.visit + 1]
    if not set(picture.darts) <= {dart.id for visit in visits for dart in visit.darts + visit.removed}:
        return None
    darts = []
    for visit in visits:
        if visit is not visits[-1] and not any(dart.id in picture.darts for dart in visit.darts):
            continue
        for dart in visit.darts:
            if dart.id in picture.darts or (dart.placed and dart.placed.moment <= picture.moment):
                darts.append(dart)
            # Nobody knows when a missed dart came, nor whether one from before a restart still stands.
            elif dart.id < picture.moment if dart.seen else not dart.bounced:
                return None
    return darts
