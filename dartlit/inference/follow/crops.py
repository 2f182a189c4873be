"""A camera's picture of the board at rest, and whether two of them show the same."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.projection import Projection
from dartlit.inference.follow.state import FollowerState

# Around a tip: enough for its barrel.
_DART_MM = 50
# A square millimetre has changed where it is this much brighter or darker than all within reach in the other.
_CHANGED, _REACH_MM, _DARK = 1.3, 5, 20
# A barrel changes several times as many.
_LEAST_CHANGED_MM2 = 25


class Crop(NamedTuple):
    camera: int
    image: Pixels
    projection: Projection


def crops_of(state: FollowerState) -> list[Crop]:
    """Of the cameras that have seen the board as it now stands."""
    return [
        Crop(camera, seen.board.crop, seen.board.projection)
        for camera, seen in enumerate(state.cameras)
        if seen.board and seen.is_up_to_date
    ]


def look_alike(first: Crop, second: Crop, place_mm: ArrayLike, reach_mm: int = _DART_MM) -> bool:
    """Around a place on the board, whatever the exposure."""
    one, other = (_face_on(crop, place_mm, reach_mm) for crop in (first, second))
    one *= np.median(other / one, axis=(0, 1))
    kernel = np.ones((_REACH_MM, _REACH_MM), np.uint8)
    changed = np.zeros(one.shape[:2], bool)
    for patch, against in (one, other), (other, one):
        brightest, darkest = cv2.dilate(against, kernel), cv2.erode(against, kernel)
        changed |= ((patch > _CHANGED * brightest) | (_CHANGED * patch < darkest)).any(axis=2)
    return int(np.count_nonzero(changed)) < _LEAST_CHANGED_MM2


def _face_on(crop: Crop, place_mm: ArrayLike, reach_mm: int) -> Floats:
    """At a millimetre a pixel."""
    steps = np.arange(-reach_mm, reach_mm)
    places_mm = np.stack(np.meshgrid(steps, steps), axis=-1) + np.asarray(place_mm)
    xy = (crop.projection.to_image(places_mm) * crop.image.shape[1::-1] - 0.5).astype(np.float32)
    patch = cv2.remap(crop.image, xy[..., 0], xy[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.GaussianBlur(patch, (0, 0), 1), np.float32) + _DARK
