"""How a board lies in a picture: its turn, and whether it is a mirror image."""

from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import CALIBRATION_DEGREES, SECTOR_DEGREES, SECTORS, polar_to_board
from dartlit.domain.framing import Box
from dartlit.domain.homography import fit_homography, project

# Here the double ring's radius is 1, whatever the board.
_CALIBRATION = polar_to_board(1, CALIBRATION_DEGREES)
# The colours put the 20 on every second sector, unless a direction is this near the middle of another.
_ON_THE_MIDDLE_DEGREES = 3


class Turn(NamedTuple):
    """From a fitted board to the true one: which fitted sector is the 20, and whether the 1 precedes it."""

    sectors: int = 0
    mirrored: bool = False

    def of(self, calibration: Floats) -> Floats:
        """The true board's calibration points."""
        if self == Turn():
            return calibration
        around = np.array(CALIBRATION_DEGREES) * (-1 if self.mirrored else 1)
        on_fitted = polar_to_board(1, self.sectors * SECTOR_DEGREES + around)
        return project(fit_homography(_CALIBRATION, calibration), on_fitted)

    def of_places(self, places: Floats) -> Floats:
        """From the fitted board's plane to the true one's."""
        return project(fit_homography(self.of(_CALIBRATION), _CALIBRATION), places)


def is_mirrored(calibration: Floats) -> bool:
    top, bottom, left, right = calibration
    return bool(np.linalg.det([right - left, bottom - top]) < 0)


def unmirrored(calibration: Floats) -> Floats:
    """The board that has the same 20, and its 1 clockwise from it."""
    return Turn(0, is_mirrored(calibration)).of(calibration)


def twenty_degrees(calibration_px: Floats) -> float:
    """The direction of the 20 from the bull, clockwise from up."""
    bull, twenty = project(fit_homography(_CALIBRATION, calibration_px), polar_to_board([0, 1], 0))
    return _degrees(twenty - bull)


def degrees_on_board(calibration_px: Floats, degrees: float) -> float:
    """A direction from the bull in the picture, as an angle from the middle of the 20 towards the 1."""
    board_to_px = fit_homography(_CALIBRATION, calibration_px)
    step = polar_to_board(1e-3 * np.ptp(calibration_px, axis=0).min(), degrees)
    return _degrees(project(np.linalg.inv(board_to_px), project(board_to_px, np.zeros(2)) + step))


def turn_towards(calibration_px: Floats, degrees: float) -> Turn:
    """The turn that puts the 20 in a direction that was judged by eye."""
    sectors = degrees_on_board(calibration_px, degrees) / SECTOR_DEGREES
    on_the_middle = abs(sectors - round(sectors)) * SECTOR_DEGREES < _ON_THE_MIDDLE_DEGREES
    return Turn((round(sectors) if on_the_middle else 2 * round(sectors / 2)) % len(SECTORS))


def turn_within(box: Box, degrees: float) -> Floats:
    """The 3×3 map that turns the ellipse in a box clockwise into itself."""
    before, after = (box.to_image(0.5 + polar_to_board(0.5, np.arange(4) * 90 + by)) for by in (0, degrees))
    homography = fit_homography(before, after)
    return np.asarray(homography / homography[2, 2])


def _degrees(direction: Floats) -> float:
    return float(np.degrees(np.arctan2(direction[0], -direction[1])))
