"""The board as it was before the visit. A throw takes the picture away from that, and a takeout back."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.inference.alignment import moved_onto
from dartlit.inference.difference import SIDE, Thumbnail, board_mask, differing, thumbnail

# In grey levels, between a pixel's channels.
_LEAST_COLOUR = 3


class BareBoard(NamedTuple):
    picture: Pixels
    # From fractions of the latest picture to this one's. Warping it at each look would blur it.
    warp: Floats = np.eye(3)

    def moved(self, warp: Floats) -> Self:
        return self._replace(warp=self.warp @ warp)

    def growth(self, before: Pixels, image: Pixels, changed: Floats) -> float:
        """Near 1 where something was added to the board, 0 where it only moved, and -1 where it was taken."""
        if _is_grey(before) != _is_grey(image):
            # A camera's switch to or from its night mode changes every sector.
            return 0.0
        columns, rows = (changed * SIDE).astype(int).T
        bare, then, now = (
            _thumbnail(picture).contrast[rows, columns].astype(float)
            for picture in (moved_onto(self.picture, self.warp, image), before, image)
        )
        return float((abs(now - bare) - abs(then - bare)).sum() / max(abs(now - then).sum(), 1))

    def left_in(self, image: Pixels, calibration: Floats) -> Floats:
        """The places where the picture still differs from this one."""
        bare = moved_onto(self.picture, self.warp, image)
        return differing(_thumbnail(image), _thumbnail(bare), board_mask(calibration))


def _is_grey(picture: Pixels) -> bool:
    return bool(np.ptp(picture[::16, ::16], axis=2).mean() < _LEAST_COLOUR)


def _thumbnail(picture: Pixels) -> Thumbnail:
    return thumbnail(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
