"""Between a picture and the board's plane, through a lens that may bend straight lines."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.framing import Box
from dartlit.domain.homography import fit_homography, project

_NEWTON_STEPS = 5


class Lens(NamedTuple):
    """Radial distortion. A wide lens draws the picture's corners in, by the share `distortion`."""

    distortion: float = 0.0
    # The picture's middle, and half of its diagonal, in the units of x and of y.
    middle: complex = 0j
    reach: complex = 1 + 1j

    @classmethod
    def of(cls, size: tuple[int, int], distortion: float = 0.0) -> Self:
        """For points in fractions of a picture that has this width and height."""
        reach = np.hypot(*size) / 2
        return cls(distortion, 0.5 + 0.5j, complex(reach / size[0], reach / size[1]))

    def within(self, window: Box) -> Self:
        """For points in fractions of `window`."""
        middle = window.from_image(np.array([self.middle.real, self.middle.imag]))
        reach = (self.reach.real, self.reach.imag) / window.size
        return self._replace(middle=complex(*middle), reach=complex(*reach))

    def straighten(self, points: Floats) -> Floats:
        offsets, squares = self._offsets(points)
        return np.asarray(points + offsets * self.distortion * squares)

    def bend(self, points: Floats) -> Floats:
        """The inverse of `straighten`."""
        if not self.distortion:
            return points
        offsets, squares = self._offsets(points)
        # Beyond this, a lens that pushes the corners out has no inverse.
        strength, share = np.maximum(self.distortion * squares, -0.14), np.ones_like(squares)
        for _ in range(_NEWTON_STEPS):
            share -= (share + strength * share**3 - 1) / (1 + 3 * strength * share**2)
        return np.asarray(points + offsets * (share - 1))

    def _offsets(self, points: Floats) -> tuple[Floats, Floats]:
        offsets = points - (self.middle.real, self.middle.imag)
        return offsets, np.square(offsets / (self.reach.real, self.reach.imag)).sum(axis=-1, keepdims=True)


NO_DISTORTION = Lens()


@dataclass(frozen=True)
class Projection:
    """Where a board lies in a picture. The calibration points and the lens are in the same units."""

    calibration: Floats
    board: Board = STANDARD_BOARD
    lens: Lens = NO_DISTORTION

    @cached_property
    def _homography(self) -> Floats:
        return fit_homography(self.lens.straighten(self.calibration), self.board.calibration_mm)

    def to_board(self, points: Floats) -> Floats:
        return project(self._homography, self.lens.straighten(points))

    def to_image(self, points_mm: Floats) -> Floats:
        return self.lens.bend(project(np.linalg.inv(self._homography), points_mm))

    def with_distortion(self, distortion: float) -> Self:
        return replace(self, lens=self.lens._replace(distortion=distortion))
