"""Where two pictures of one view differ, whatever their light. It is cheap enough for every frame."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.framing import WHOLE, Box
from dartlit.domain.homography import fit_homography, project

SIDE = 192
# A dart's flight can lie this far from the bull.
WATCHED_MM = 260.0
# A pixel differs by a tenth of its brightness, or by several times what noise does to the average one.
_LEAST_STEP, _OVER_NOISE, _LEAST_PIXELS = 12, 7, 4
_MOST_NOISE = 5
_NEIGHBOURHOOD, _DARK, _EVEN = 21, 20, 110


class Thumbnail(NamedTuple):
    # Each pixel as a share of the light around it, so that exposure, flicker and soft shadows drop out.
    contrast: Pixels
    light: Pixels


def thumbnail(grey: Pixels, window: Box = WHOLE) -> Thumbnail:
    full = np.array(grey.shape[::-1])
    step = window.size * full / (2 * SIDE)
    warp = np.column_stack([np.diag(step), window.corner * full + step / 2 - 0.5])
    cut = cv2.warpAffine(grey, warp, (2 * SIDE,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    small = cv2.convertScaleAbs(cv2.pyrDown(cut), alpha=1 - _DARK / 255, beta=_DARK)
    light = cv2.blur(small, (_NEIGHBOURHOOD,) * 2)
    return Thumbnail(cv2.divide(small, light, scale=_EVEN), light)


def board_mask(calibration: Floats, radius_mm: float = WATCHED_MM, side: int = SIDE) -> Pixels:
    """1 within that distance of the bull, and 0 beyond."""
    to_image = fit_homography(STANDARD_BOARD.calibration_mm, calibration)
    outline = project(to_image, polar_to_board(radius_mm, np.arange(0, 360, 6))).clip(-1, 2) * side
    return cv2.fillPoly(np.zeros((side, side), np.uint8), [outline.astype(np.int32)], (1,))


def sharpness(thumb: Thumbnail, watched: Pixels) -> float:
    """The strength of the finest detail beside that of all, so that a loss of contrast does not count."""
    fine, whole = (
        cv2.meanStdDev(own, mask=watched)[1].item()
        for own in (cv2.Laplacian(thumb.contrast, cv2.CV_16S), thumb.contrast)
    )
    return float(fine / max(whole, 1))


def differing(thumb: Thumbnail, other: Thumbnail, watched: Pixels) -> Floats:
    """`[N, 2]`: the watched pixels that differ, in fractions. A few are noise, and count as none."""
    steps = cv2.absdiff(thumb.contrast, other.contrast)
    # Noise is the same in the dark, in grey levels and not as a share.
    levels = cv2.multiply(steps, thumb.light, scale=4 / _EVEN)
    noise = min(cv2.mean(levels, watched)[0], 4 * _MOST_NOISE)
    pixels = np.flatnonzero((steps > _LEAST_STEP) & (levels > _OVER_NOISE * noise) & (watched > 0))
    rows, columns = np.divmod(pixels if len(pixels) >= _LEAST_PIXELS else pixels[:0], SIDE)
    return np.asarray((np.column_stack([columns, rows]) + 0.5) / SIDE)
