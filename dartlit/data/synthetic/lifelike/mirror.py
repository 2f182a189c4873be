"""What polished metal and foil show of the board. From behind, it is most of what a barrel shows."""

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.arrays import Floats, Pixels

# No dart is a perfect mirror.
_BLUR_PX = 4


class Mirror:
    def __init__(self, image: Pixels, view: View, rng: np.random.Generator) -> None:
        side = max(1, len(image) // _BLUR_PX)
        self._board = cv2.blur(cv2.resize(image, (side, side)), (3, 3))
        self._view, self._room = view, rng.uniform(25, 130)

    def seen_in(self, places_mm: Floats, normals: Floats, to_eye: Floats) -> Floats:
        """The colours `[..., 3]` that surfaces at these places send to the eye."""
        rays = 2 * (normals @ to_eye)[..., None] * normals - to_eye
        inward = rays[..., 2:]
        hits = places_mm - rays * places_mm[..., 2:] / np.maximum(inward, 0.05)
        x, y = (
            np.moveaxis(self._view.project(hits) / _BLUR_PX, -1, 0).clip(0, len(self._board) - 1).astype(int)
        )
        return np.where(inward > 0.05, self._board[y, x], self._room)
