"""What one camera remembers: its last settled picture, and the board under each scored dart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import project
from dartlit.inference import change
from dartlit.inference.alignment import Lighting, move

# As a share of the side.
_STILL = 0.0004
_MARGIN_PX = 4
# More pixels than this are a change of light, which the bare board must follow.
_MOST_STIRRED = 8000


class Footprint(NamedTuple):
    """The pixels that changed when a dart came. None are known of a dart in the first picture."""

    tip: Floats
    mask: Pixels

    @property
    def core(self) -> Pixels:
        """A dart that sags or is knocked moves least near its tip."""
        return self.mask & change.disc_mask(self.tip, change.NEAR_TIP)

    @property
    def reach(self) -> Pixels:
        return change.grow(self.mask, _MARGIN_PX) | change.disc_mask(self.tip, change.NEAR_TIP)


@dataclass(frozen=True)
class Backdrop:
    before: Pixels
    bare: Pixels  # the same, less the darts of `footprints`
    footprints: dict[int, Footprint]
    # All that has changed while they stood: their shadows too, and flights that lie apart from their barrels.
    stirred: Pixels

    @classmethod
    def of(cls, image: Pixels) -> Self:
        return cls(image, image, {}, change.NOTHING)

    @cached_property
    def small_bare(self) -> Pixels:
        return change.shrink(self.bare)

    def moved(self, warp: Floats, image: Pixels) -> Self:
        """Laid over `image`. `warp` is from its fractions to the remembered ones."""
        corners = np.array([[0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]])
        if np.abs(project(warp, corners) - corners).max() < _STILL:
            return self
        footprints = {
            serial: Footprint(project(np.linalg.inv(warp), tip), move(mask, warp, change.NOTHING))
            for serial, (tip, mask) in self.footprints.items()
        }
        moved = self._with_pictures(lambda picture: move(picture, warp, image))
        return replace(moved, footprints=footprints, stirred=move(self.stirred, warp, change.NOTHING))

    def lit_as(self, image: Pixels) -> Self:
        return self._with_pictures(Lighting.between(self.before, image).apply)

    def _with_pictures(self, alter: Callable[[Pixels], Pixels]) -> Self:
        before = alter(self.before)
        return replace(self, before=before, bare=alter(self.bare) if self.footprints else before)

    def with_only(self, mask: Pixels, image: Pixels) -> Pixels:
        """The bare board, with one part of `image` on it."""
        return _patched(self.bare, image, change.grow(mask, 2))

    def followed_by(self, image: Pixels, footprints: dict[int, Footprint], stirred: Pixels) -> Self:
        if not footprints:
            return self.of(image)
        stirred = change.grow(stirred, _MARGIN_PX) if change.area(stirred) < _MOST_STIRRED else change.NOTHING
        if footprints.keys() & self.footprints.keys():
            stirred = stirred | self.stirred
        under_darts = np.bitwise_or.reduce([stirred, *(own.reach for own in footprints.values())])
        return type(self)(image, _patched(image, self.bare, under_darts), footprints, stirred)


def _patched(picture: Pixels, other: Pixels, mask: Pixels) -> Pixels:
    return cv2.copyTo(
        other, cv2.resize(mask, picture.shape[:2], interpolation=cv2.INTER_NEAREST), picture.copy()
    )
