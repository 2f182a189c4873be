"""Where the board is in one camera's frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTORS, STANDARD_BOARD, Board
from dartlit.domain.framing import Box, ring_box, window_for
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.orientation import Turn, is_mirrored
from dartlit.domain.projection import Lens, Projection
from dartlit.domain.selection import Prediction
from dartlit.domain.warnings import WarningCode, why_unscorable
from dartlit.inference.calibrate import calibrate
from dartlit.inference.detector import Detector
from dartlit.inference.orient import orient
from dartlit.inference.see import see
from dartlit.media.photo import Photo

# As a share of the window: a fit that is further than this from the mean of those before is not averaged in.
_AGREES = 0.012
_LEAST_WEIGHT, _MOST_BOARDS = 0.15, 9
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
    lens: Lens  # in fractions of the window too
    boards: tuple[Board, ...]  # as the latest fits measured it
    fits: int = 1

    @classmethod
    def find(cls, model: Detector, photo: Photo) -> Self | None:
        located = see(model, photo)
        if (calibration := located.prediction.calibration) is None:
            return None
        window = window_for(ring_box(calibration), model.manifest.framing)
        warnings = tuple(code for code in located.prediction.warnings if code != "more_darts")
        seen = located.prediction
        return cls(
            window,
            window.from_image(calibration),
            photo.size,
            warnings,
            seen.lens.within(window),
            (seen.board,),
        )

    @property
    def board(self) -> Board:
        return median_board(self.boards)

    @property
    def projection(self) -> Projection:
        return Projection(self.calibration, self.board, self.lens)

    @property
    def is_scorable(self) -> bool:
        return not why_unscorable(self.warnings)

    @property
    def calibration_px(self) -> Floats:
        return self.window.to_image(self.calibration) * self.size

    def moved(self, warp: Floats) -> Self:
        """`warp` is from the new picture's fractions to the old one's."""
        return replace(self, calibration=project(np.linalg.inv(warp), self.calibration))

    def is_within(self, framing: Box, most: float) -> bool:
        return bool(np.abs(np.subtract(ring_box(self.calibration), framing)).max() < most)

    def turned(self, turn: Turn) -> Self:
        """By a person's word, which the numerals have yet to confirm."""
        others = tuple(code for code in self.warnings if not code.startswith(("numerals", "twenty")))
        calibration = self.lens.bend(turn.of(self.lens.straighten(self.calibration)))
        return replace(self, calibration=calibration, warnings=("numerals_unread", *others))

    def turned_as(self, earlier: "Placement") -> Self:
        """For a board that has moved, and whose numerals cannot be read."""
        others = tuple(code for code in self.warnings if code != "twenty_unknown")
        return replace(self._turned_to(earlier.window.to_image(earlier.calibration)), warnings=others)

    def _turned_to(self, in_frame: Floats) -> Self:
        own, wanted = map(self.lens.straighten, (self.calibration, self.window.from_image(in_frame)))
        return replace(self, calibration=self.lens.bend(_nearest_turn(own, wanted)))

    def agrees_with(self, fit: Floats) -> bool:
        """`fit` is a net's, which knows the wires and not the turn."""
        return bool(np.abs(_nearest_turn(fit, self.calibration) - self.calibration).max() <= _AGREES)

    def refined(self, fit: Floats | None, image: Pixels, model: Detector) -> Self:
        """The mean of this and the fits before, of the lens and the rings too."""
        if fit is None or not self.agrees_with(fit):
            return self
        found = Projection(_nearest_turn(fit, self.calibration), model.board or STANDARD_BOARD, self.lens)
        new = calibrate(image, found.with_distortion(0), measure_rings=model.board is None)
        weight, distortion = max(1 / (self.fits + 1), _LEAST_WEIGHT), self.lens.distortion
        return replace(
            self,
            calibration=self.calibration + weight * (new.calibration - self.calibration),
            lens=self.lens._replace(distortion=distortion + weight * (new.lens.distortion - distortion)),
            boards=(*self.boards, new.board)[-_MOST_BOARDS:],
            fits=self.fits + 1,
        )

    def reread(self, model: Detector, frame: Pixels) -> Self:
        """Numerals that are hidden for now change nothing."""
        seen = Prediction(self.window.to_image(self.calibration), np.empty((0, 2)), np.empty(0))
        seen = orient(seen, frame, model.twenty_degrees)
        if seen.calibration is None or "numerals_unread" in seen.warnings:
            return self
        others = tuple(code for code in self.warnings if not code.startswith(("numerals", "twenty")))
        return replace(self._turned_to(seen.calibration), warnings=seen.warnings + others)


def median_board(boards: Sequence[Board]) -> Board:
    """By how far its wires lie from the usual ones, so that a majority decides whether they differ."""
    ranked = sorted(boards, key=lambda board: math.dist(board.radii_mm, STANDARD_BOARD.radii_mm))
    return ranked[(len(ranked) - 1) // 2]


def _nearest_turn(fit: Floats, wanted: Floats) -> Floats:
    mirrored = is_mirrored(fit) != is_mirrored(wanted)
    # Of the board's own plane, so that one homography serves all twenty.
    turns = project(fit_homography(_BOARD, fit), _TURNS[int(mirrored)])
    return np.asarray(turns[np.abs(turns - wanted).max(axis=(1, 2)).argmin()])
