"""Whether a camera's picture moves, and whether it has changed. This is all the work on most frames."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.framing import Box

SIDE = 192
_STILL_SECONDS = 0.12
# A picture that never settles, such as that of a camera held by hand, is looked at this often.
_PATIENCE_SECONDS = 2.0
# A pixel differs by a tenth of its brightness, or by several times what noise does to the average one.
_LEAST_STEP, _OVER_NOISE, _LEAST_PIXELS = 12, 7, 4
_MOST_NOISE = 5
_NEIGHBOURHOOD, _DARK, _EVEN = 21, 20, 110


class Thumbnail(NamedTuple):
    # Each pixel as a share of the light around it, so that exposure, flicker and soft shadows drop out.
    contrast: Pixels
    light: Pixels


def thumbnail(grey: Pixels, window: Box) -> Thumbnail:
    full = np.array(grey.shape[::-1])
    step = window.size * full / (2 * SIDE)
    warp = np.column_stack([np.diag(step), window.corner * full + step / 2 - 0.5])
    cut = cv2.warpAffine(grey, warp, (2 * SIDE,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    small = cv2.convertScaleAbs(cv2.pyrDown(cut), alpha=1 - _DARK / 255, beta=_DARK)
    light = cv2.blur(small, (_NEIGHBOURHOOD,) * 2)
    return Thumbnail(cv2.divide(small, light, scale=_EVEN), light)


class MotionGate:
    def __init__(self, watched: Pixels) -> None:
        """`watched` masks the thumbnails."""
        self._watched = watched
        self._still: Thumbnail | None = None
        self._seen: Thumbnail | None = None
        self._latest: Thumbnail | None = None
        self._still_since = self._calm_at = 0.0
        self.settled = self.changed = False

    def feed(self, thumb: Thumbnail, time: float) -> None:
        if self._still is None:
            self._calm_at = time
        if self._differ(thumb, self._still):
            self._still, self._still_since = thumb, time
        still = time - self._still_since >= _STILL_SECONDS
        self.settled = still or time - self._calm_at >= _PATIENCE_SECONDS
        self.changed = self.settled and self._differ(thumb, self._seen)
        if still or (self.settled and not self.changed):
            self._calm_at = time
        self._latest = thumb

    def mark_seen(self, time: float) -> None:
        self._seen, self._calm_at, self.changed = self._latest, time, False

    def forget(self) -> None:
        """The next settled picture counts as changed."""
        self._seen = None

    def _differ(self, thumb: Thumbnail, other: Thumbnail | None) -> bool:
        if other is None:
            return True
        steps = cv2.absdiff(thumb.contrast, other.contrast)
        # Noise is the same in the dark, in grey levels and not as a share.
        levels = cv2.multiply(steps, thumb.light, scale=4 / _EVEN)
        noise = min(cv2.mean(levels, self._watched)[0], 4 * _MOST_NOISE)
        differing = (steps > _LEAST_STEP) & (levels > _OVER_NOISE * noise) & self._watched
        return int(np.count_nonzero(differing)) >= _LEAST_PIXELS
