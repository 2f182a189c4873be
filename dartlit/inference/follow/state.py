"""What a follower knows between its events. Code outside this folder reads only this."""

from typing import NamedTuple

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.warnings import WarningCode


class BoardView(NamedTuple):
    """The board, as one camera last saw it at rest."""

    calibration_px: Floats  # in its frames
    frame_size: tuple[int, int]
    warnings: tuple[WarningCode, ...]
    crop: Pixels  # of the last settled picture
    crop_calibration: Floats  # in fractions of the crop


class CameraState(NamedTuple):
    board: BoardView | None = None
    is_blocked: bool = False
    # Whether the crop is the board as it now stands, with every dart of the visit.
    is_up_to_date: bool = False


class FollowerState(NamedTuple):
    cameras: tuple[CameraState, ...]
    darts: int  # thrown since the last takeout
