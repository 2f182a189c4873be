"""What to improve about a camera, in plain words."""

from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project
from dartlit.inference.follow.state import BoardView, CameraState

# Across the double ring: at fewer, a pixel is over a millimetre.
_LEAST_PX = 340
# Of the board's pale sectors, out of 255.
_LEAST_BRIGHTNESS = 70
_LEAST_TILT_DEGREES = 15

WORDS = {
    "no_board": "No board is in view. Aim the camera so that it sees the whole board, with its numbers.",
    "cut_off": "Part of the board is outside the picture. Move the camera back, or turn it.",
    "too_small": "The board is too small in the picture. Move the camera closer.",
    "too_dark": "The board is too dark. Add light, from several sides if you can.",
    "face_on": "The camera is nearly face on, so flights hide their tips. Move it 20° to 40° to the side.",
    "blocked": "Something is in front of the board.",
    "numerals_unread": "The numbers can't be read. Unless the drawn ones are right, show where the 20 is.",
    "numerals_disagree": "The board's numbers disagree with the 20 that you tapped.",
    "second_board": "There is a second board in the picture. Only the one with the wires drawn on is scored.",
}


class Advice(NamedTuple):
    code: str
    words: str


NO_PICTURE = Advice("no_picture", "No picture has come from this camera.")


def advise(camera: CameraState, picture: Pixels) -> list[Advice]:
    """`picture` is the board's crop, or the whole frame where there is none."""
    faults = {"too_dark": np.percentile(picture[::8, ::8].max(axis=2), 90) < _LEAST_BRIGHTNESS}
    if (board := camera.board) is None:
        faults["no_board"] = np.True_
    else:
        ring = ring_box(board.calibration_px / board.frame_size)
        faults |= {
            "cut_off": np.min(ring) < 0 or np.max(ring) > 1,
            "too_small": (ring.size * board.frame_size).max() < _LEAST_PX,
            "face_on": _tilt_degrees(board) < _LEAST_TILT_DEGREES,
            **dict.fromkeys((*board.warnings, *["blocked"] * camera.is_blocked), np.True_),
        }
    return [Advice(code, words) for code, words in WORDS.items() if faults.get(code)]


def _tilt_degrees(board: BoardView) -> np.floating:
    """From how much a small circle at the bull is flattened."""
    to_px = fit_homography(STANDARD_BOARD.calibration_mm, board.calibration_px)
    long, short = np.linalg.svdvals(project(to_px, np.eye(2)) - project(to_px, np.zeros(2)))
    return np.float64(np.degrees(np.arccos(short / long)))
