"""What a follower knows between its events. Code outside this folder reads only this."""

from typing import NamedTuple

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.projection import Projection
from dartlit.domain.warnings import WarningCode


class BoardView(NamedTuple):
    """The board, as one camera last saw it at rest."""

    calibration_px: Floats  # in its frames
    frame_size: tuple[int, int]
    warnings: tuple[WarningCode, ...]
    crop: Pixels  # of the last settled picture
    projection: Projection  # between fractions of the crop and the board


class CameraState(NamedTuple):
    board: BoardView | None = None
    is_blocked: bool = False
    # Whether the crop is the board as it now stands, with every dart of the visit.
    is_up_to_date: bool = False


class FollowerState(NamedTuple):
    cameras: tuple[CameraState, ...]
    darts: int  # thrown since the last takeout
    board: Board = STANDARD_BOARD  # on which throws are scored
