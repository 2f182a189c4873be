"""What to improve about a camera, in plain words."""

from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project
from dartlit.inference.follow.placement import Placement

# Across the double ring: at fewer, a pixel is over a millimetre.
_LEAST_PX = 340
# Of the board's pale sectors, out of 255.
_LEAST_BRIGHTNESS = 70
_LEAST_TILT_DEGREES = 15

WORDS = {
    "no_picture": "No picture has come from this camera.",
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


def advise(placement: Placement | None, crop: Pixels | None, blocked: bool) -> list[Advice]:
    """`crop` is the board's, or the whole picture where there is none."""
    if crop is None:
        return [Advice("no_picture", WORDS["no_picture"])]
    faults = {"too_dark": np.percentile(crop[::8, ::8].max(axis=2), 90) < _LEAST_BRIGHTNESS}
    if placement is None:
        faults["no_board"] = np.True_
    else:
        ring = ring_box(placement.window.to_image(placement.calibration))
        faults |= {
            "cut_off": np.min(ring) < 0 or np.max(ring) > 1,
            "too_small": (ring.size * placement.size).max() < _LEAST_PX,
            "face_on": _tilt_degrees(placement) < _LEAST_TILT_DEGREES,
            **dict.fromkeys((*placement.warnings, *["blocked"] * blocked), np.True_),
        }
    return [Advice(code, words) for code, words in WORDS.items() if faults.get(code)]


def _tilt_degrees(placement: Placement) -> np.floating:
    """From how much a small circle at the bull is flattened."""
    to_px = fit_homography(STANDARD_BOARD.calibration_mm, placement.calibration_px)
    long, short = np.linalg.svdvals(project(to_px, np.eye(2)) - project(to_px, np.zeros(2)))
    return np.float64(np.degrees(np.arccos(short / long)))
