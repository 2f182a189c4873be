"""Where a board lies in a frame."""

from typing import NamedTuple, Self

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_homography, project

_RING_MM = polar_to_board(STANDARD_BOARD.double_outer_mm, np.arange(0, 360, 5))


class Box(NamedTuple):
    """In fractions of an image, beyond which it may reach."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, points: Floats) -> Self:
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def corner(self) -> Floats:
        return np.array(self[:2])

    @property
    def size(self) -> Floats:
        return np.array([self.x1 - self.x0, self.y1 - self.y0])

    def to_image(self, points: Floats) -> Floats:
        """From fractions of the box."""
        return self.corner + points * self.size

    def from_image(self, points: Floats) -> Floats:
        return (points - self.corner) / self.size


WHOLE = Box(0.0, 0.0, 1.0, 1.0)
# Where the double ring lies when a crop just holds the board.
USUAL_FRAMING = Box(0.125, 0.125, 0.875, 0.875)


def ring_box(calibration: Floats) -> Box:
    """The box around the double ring."""
    return Box.around(project(fit_homography(STANDARD_BOARD.calibration_mm, calibration), _RING_MM))


def window_for(ring: Box, framing: Box) -> Box:
    """The crop in which `ring` would lie at `framing`."""
    size = ring.size / framing.size
    corner = ring.corner - framing.corner * size
    return Box.around(np.array([corner, corner + size]))
