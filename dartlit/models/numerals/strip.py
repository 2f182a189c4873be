"""The number ring, unrolled: clockwise from the top calibration point, with the rim at the top."""

from functools import cache

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTORS, STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography

INNER_MM, OUTER_MM = 167.0, 244.0
HEIGHT, SECTOR_WIDTH = 48, 40
WIDTH = SECTOR_WIDTH * len(SECTORS)
# A strip is sampled this much finer and then averaged, or it would skip the thin wires of the numerals.
OVERSAMPLING = 2
# The double ring's width in pixels, beyond which even that would.
_WIDEST_RING = 800
# The rows that are on the board whatever its size, and so set the contrast.
_BAND = slice(16, 42)


@cache
def _places_mm() -> Floats:
    down, along = ((np.arange(side * OVERSAMPLING) + 0.5) / (side * OVERSAMPLING) for side in (HEIGHT, WIDTH))
    radii = OUTER_MM + (INNER_MM - OUTER_MM) * down
    return polar_to_board(radii[:, None], WIRE_DEGREES[0] + 360 * along).astype(np.float32)


def unroll(image: Pixels, calibration: Floats, sectors: int = len(SECTORS)) -> Pixels:
    """`calibration` is in fractions of the image. What lies beyond the image is black."""
    ring = ring_box(calibration).size.clip(max=1)
    while ((sides := np.array(image.shape[1::-1])) * ring > _WIDEST_RING).any():
        image = cv2.resize(image, np.where(sides * ring > _WIDEST_RING, sides // 2, sides).tolist())
    # OpenCV warps with pixel centres at integers.
    board_to_px = fit_homography(STANDARD_BOARD.calibration_mm, calibration * sides - 0.5)
    places = cv2.perspectiveTransform(_places_mm()[:, : OVERSAMPLING * SECTOR_WIDTH * sectors], board_to_px)
    fine = cv2.remap(image, places, None, cv2.INTER_LINEAR)
    return cv2.resize(fine, (SECTOR_WIDTH * sectors, HEIGHT), interpolation=cv2.INTER_AREA)


def normalise(strip: Pixels) -> Floats:
    """The net's input: each stretch of the ring at the same brightness and contrast, however it was lit."""
    levels = np.sqrt(strip.astype(np.float32) + 4)
    levels -= _smooth(levels[_BAND].mean(axis=0))
    spread = np.sqrt(_smooth(np.square(levels[_BAND]).mean(axis=0)).mean(axis=1, keepdims=True))
    return np.asarray((levels / (spread + 0.15)).clip(-5, 5))


def _smooth(columns: Floats) -> Floats:
    wrapped = np.pad(columns, ((SECTOR_WIDTH, SECTOR_WIDTH), (0, 0)), mode="wrap")
    return np.asarray(cv2.blur(wrapped, (1, SECTOR_WIDTH + 1))[SECTOR_WIDTH:-SECTOR_WIDTH], np.float32)
