"""Where the board is in one camera's frames."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTORS, STANDARD_BOARD
from dartlit.domain.framing import Box, ring_box, window_for
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.orientation import Turn, is_mirrored
from dartlit.domain.selection import Prediction
from dartlit.domain.warnings import WarningCode
from dartlit.inference.detector import Detector
from dartlit.inference.locate import locate
from dartlit.media.photo import Photo

# As a share of the window: a fit that is further than this from the mean of those before is not averaged in.
_AGREES = 0.012
_LEAST_WEIGHT = 0.15
_BOARD = STANDARD_BOARD.calibration_mm
_TURNS = np.array(
    [[Turn(own, mirrored).of(_BOARD) for own in range(len(SECTORS))] for mirrored in (False, True)]
)


@dataclass(frozen=True)
class Placement:
    window: Box
    calibration: Floats  # in fractions of the window
    size: tuple[int, int]  # of the frames
    warnings: tuple[WarningCode, ...]
    fits: int = 1

    @classmethod
    def find(cls, model: Detector, photo: Photo) -> Self | None:
        located = locate(model, photo)
        if located is None or located.prediction.calibration is None:
            return None
        window = window_for(located.ring, model.manifest.framing)
        warnings = tuple(code for code in located.prediction.warnings if code != "more_darts")
        return cls(window, window.from_image(located.prediction.calibration), photo.size, warnings)

    @property
    def calibration_px(self) -> Floats:
        return self.window.to_image(self.calibration) * self.size

    def moved(self, warp: Floats) -> Self:
        """`warp` is from the new picture's fractions to the old one's."""
        return replace(self, calibration=project(np.linalg.inv(warp), self.calibration))

    def is_within(self, framing: Box, most: float) -> bool:
        return bool(np.abs(np.subtract(ring_box(self.calibration), framing)).max() < most)

    def turned_as(self, earlier: "Placement") -> Self:
        """For a board that has moved, and whose numerals cannot be read."""
        wanted = self.window.from_image(earlier.window.to_image(earlier.calibration))
        return replace(self, calibration=_nearest_turn(self.calibration, wanted))

    def agrees_with(self, fit: Floats) -> bool:
        """`fit` is a net's, which knows the wires and not the turn."""
        return bool(np.abs(_nearest_turn(fit, self.calibration) - self.calibration).max() <= _AGREES)

    def refined(self, fit: Floats | None) -> Self:
        if fit is None or not self.agrees_with(fit):
            return self
        gap = _nearest_turn(fit, self.calibration) - self.calibration
        weight = max(1 / (self.fits + 1), _LEAST_WEIGHT)
        return replace(self, calibration=self.calibration + weight * gap, fits=self.fits + 1)

    def reread(self, model: Detector, frame: Pixels) -> Self:
        """Numerals that are hidden for now change nothing."""
        seen = Prediction(self.window.to_image(self.calibration), np.empty((0, 2)), np.empty(0))
        seen = model.reorient(seen, frame)
        if seen.calibration is None or "numerals_unread" in seen.warnings:
            return self
        others = tuple(code for code in self.warnings if not code.startswith("numerals"))
        return replace(
            self, calibration=self.window.from_image(seen.calibration), warnings=seen.warnings + others
        )


def _nearest_turn(fit: Floats, wanted: Floats) -> Floats:
    mirrored = is_mirrored(fit) != is_mirrored(wanted)
    # Of the board's own plane, so that one homography serves all twenty.
    turns = project(fit_homography(_BOARD, fit), _TURNS[int(mirrored)])
    return np.asarray(turns[np.abs(turns - wanted).max(axis=(1, 2)).argmin()])
