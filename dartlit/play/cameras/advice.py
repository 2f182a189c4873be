"""What to improve about a camera, in plain words."""

import math
import time
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project
from dartlit.inference.follow.state import BoardView, CameraState
from dartlit.media.photo import as_photo

# Across the double ring: at fewer, a pixel is over a millimetre.
_LEAST_PX = 340
# Of the board's pale sectors, out of 255.
_LEAST_BRIGHTNESS = 70
_LEAST_TILT_DEGREES = 15
_ADVICE_SECONDS, _SILENT_SECONDS = 0.5, 4.0
# Longer than it takes to pull the darts.
_BLOCKED_SECONDS = 8.0

WORDS = {
    "no_board": "No board is in view. Aim the camera so that it sees the whole board, with its numbers.",
    "cut_off": "Part of the board is outside the picture. Move the camera back, or turn it.",
    "too_small": "The board is too small in the picture. Move the camera closer.",
    "too_dark": "The board is too dark. Add light, from several sides if you can.",
    "face_on": "The camera is nearly face on, so flights hide their tips. Move it 20° to 40° to the side.",
    "blocked": "Something is in front of the board.",
    "numerals_unread": "The numbers can't be read. Unless the drawn ones are right, show where the 20 is.",
    "twenty_unknown": "The board is turned, so no dart is scored until you show where the 20 is.",
    "numerals_disagree": "The board's numbers disagree with --twenty. Read the numbers again to follow them.",
    "twenty_overruled": "The numbers can now be read. They overrule the 20 that was set.",
    "second_board": "There is a second board in the picture. Only the one with the wires drawn on is scored.",
}


class Advice(NamedTuple):
    code: str
    words: str


_NO_PICTURE = Advice("no_picture", "No picture is coming from this camera.")


class Adviser:
    """Of one camera."""

    def __init__(self) -> None:
        self.advice, self.is_twenty_overruled = [_NO_PICTURE], False
        self.arrived = self._advised = self._last_clear = -math.inf

    def update(
        self, seen: CameraState, frame: object, has_twenty: bool, is_live: bool, at_once: bool
    ) -> None:
        now = time.monotonic()
        if not seen.is_blocked:
            self._last_clear = now
        if now - self._advised < _ADVICE_SECONDS and not at_once:
            return
        self._advised = now
        if frame is None or (is_live and now - self.arrived > _SILENT_SECONDS):
            self.advice = [_NO_PICTURE]
            return
        faults = _faults_of(seen.board, seen.board.crop if seen.board else as_photo(frame).pixels)
        faults["blocked"] = now - self._last_clear > _BLOCKED_SECONDS
        faults["twenty_overruled"] = self.is_twenty_overruled
        if has_twenty:
            faults["numerals_unread"] = False
        self.advice = [Advice(code, words) for code, words in WORDS.items() if faults.get(code)]


def _faults_of(board: BoardView | None, picture: Pixels) -> dict[str, object]:
    """`picture` is the board's crop, or the whole frame where there is none."""
    too_dark = np.percentile(picture[::8, ::8].max(axis=2), 90) < _LEAST_BRIGHTNESS
    if board is None:
        return {"too_dark": too_dark, "no_board": True}
    ring = ring_box(board.calibration_px / board.frame_size)
    return {
        "too_dark": too_dark,
        "cut_off": np.min(ring) < 0 or np.max(ring) > 1,
        "too_small": (ring.size * board.frame_size).max() < _LEAST_PX,
        "face_on": _tilt_degrees(board) < _LEAST_TILT_DEGREES,
        **dict.fromkeys(board.warnings, True),
    }


def _tilt_degrees(board: BoardView) -> np.floating:
    """From how much a small circle at the bull is flattened."""
    to_px = fit_homography(STANDARD_BOARD.calibration_mm, board.calibration_px)
    long, short = np.linalg.svdvals(project(to_px, np.eye(2)) - project(to_px, np.zeros(2)))
    return np.float64(np.degrees(np.arccos(short / long)))
