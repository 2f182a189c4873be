"""What edges tell: whether something has come, gone, or stands before the board. Pictures are shrunk."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.inference import change

# Shares of the board's edges. A person hides more than a dart does, and an arm more than a shadow.
_MOST_COVERED, _ARM_COVERS = 0.08, 0.25
_LEAST_SHARPNESS = 0.8
_ARM_RADIUS, _ARM_PIXELS = 11, 1500
_DARK, _STRONG_EDGE, _NEW_EDGE, _LOST_EDGE = 16.0, 0.9, 0.6, 0.35
# In pixels. A shadow, or light that is matched badly, brings none.
DART_EDGES, _MORE_EDGES = 10, 3


def is_obscured(image: Pixels, before: Pixels, within: Pixels) -> bool:
    """Covered, or out of focus."""
    kept = _edges_kept(image, before, within)
    return bool(np.mean(kept < _LOST_EDGE) > _MOST_COVERED or np.median(kept) < _LEAST_SHARPNESS)


def arm_in(changed: Pixels, image: Pixels, before: Pixels, calibration: Floats) -> Pixels:
    """What has come from the side, is thicker than a flight, and is no shadow."""
    box = np.ones((_ARM_RADIUS,) * 2, np.uint8)
    closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, box)
    cores = (cv2.distanceTransform(closed, cv2.DIST_L2, 3) > _ARM_RADIUS).astype(np.uint8)
    if not cores.any():
        return change.NOTHING
    inside = cv2.erode(change.board_mask(calibration, change.WATCHED_MM), box, iterations=2, borderValue=(0,))
    for mask, _ in change.blobs_in(change.grow(cores, _ARM_RADIUS) & closed, _ARM_PIXELS):
        if (mask > inside).any() and np.mean(_edges_kept(image, before, mask) < _LOST_EDGE) > _ARM_COVERS:
            return mask
    return change.NOTHING


class EdgeChange(NamedTuple):
    """The edges of either picture that have none near in the other."""

    new: Pixels
    lost: Pixels

    def balance_in(self, mask: Pixels) -> int:
        """1 where something has clearly come, -1 where something has clearly gone, and otherwise 0."""
        new, lost = (change.area(mask & own) for own in self)
        return (new >= _MORE_EDGES * lost + DART_EDGES) - (lost >= _MORE_EDGES * new + DART_EDGES)


def edge_change(image: Pixels, before: Pixels) -> EdgeChange:
    new, old = _edges(image), _edges(before)
    masks = ((own > _NEW_EDGE) & (own > 2 * change.grow(other, 1)) for own, other in ((new, old), (old, new)))
    return EdgeChange(*(np.asarray(mask, np.uint8) for mask in masks))


def _edges_kept(image: Pixels, before: Pixels, within: Pixels) -> Floats:
    """For each strong edge of the earlier picture, the share of its strength that is left."""
    old, new = _edges(before), change.grow(_edges(image), 1)
    strong = (old > _STRONG_EDGE) & (old >= _LEAST_SHARPNESS * change.grow(old, 1)) & (within > 0)
    return np.asarray(new[strong] / old[strong]) if strong.any() else np.ones(1)


def _edges(image: Pixels) -> Floats:
    """Steps in the logarithm of brightness, which a shadow leaves as they are."""
    light = cv2.log(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32) + np.float32(_DARK))
    return np.asarray(cv2.magnitude(cv2.Sobel(light, cv2.CV_32F, 1, 0), cv2.Sobel(light, cv2.CV_32F, 0, 1)))
