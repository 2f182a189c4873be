"""From what a person says of the 20 to a turn of the board that a camera has found."""

import math

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, STANDARD_BOARD
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.orientation import Turn, degrees_on_board, is_mirrored, twenty_degrees
from dartlit.domain.selection import Prediction
from dartlit.inference.follow.state import BoardView
from dartlit.inference.orient import orient
from dartlit.play.games.records import Twenty
from dartlit.play.refusals import RefusedError

# To the outer edge of the number ring.
_BOARD_MM = 230.0


def twenty_of(calibration_px: Floats) -> Twenty:
    """Through the middle of the sector, so that the camera may be nudged by half a sector either way."""
    return Twenty(round(twenty_degrees(calibration_px), 2), is_mirrored(calibration_px))


def turn_to(board: BoardView, twenty: Twenty) -> Turn:
    mirrored = twenty.mirrored not in (None, is_mirrored(board.calibration_px))
    return Turn(_sector_at(degrees_on_board(board.calibration_px, twenty.degrees)), mirrored)


def turn_to_tap(board: BoardView, place: tuple[float, float]) -> Turn:
    """`place` is in fractions of the frame."""
    to_board = fit_homography(board.calibration_px, STANDARD_BOARD.calibration_mm)
    x, y = project(to_board, np.multiply(place, board.frame_size)).tolist()
    if not STANDARD_BOARD.bull_mm < math.hypot(x, y) <= _BOARD_MM:
        raise RefusedError("That is in no sector of the board. Tap inside the 20, or on its number.")
    return Turn(_sector_at(math.degrees(math.atan2(x, -y))))


def read_twenty(board: BoardView, frame: Pixels) -> Twenty | None:
    """By the numerals, where they are clear."""
    size = np.array(board.frame_size)
    seen = orient(Prediction(board.calibration_px / size, np.empty((0, 2)), np.empty(0)), frame)
    if seen.calibration is None or "numerals_unread" in seen.warnings:
        return None
    return twenty_of(seen.calibration * size)


def _sector_at(degrees: float) -> int:
    return round(degrees / SECTOR_DEGREES) % len(SECTORS)
