"""Whether something stands between a camera and the board. Pictures are shrunk."""

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.inference import change

# Shares of the board's edges. A person hides more than a dart does, and an arm more than a shadow.
_MOST_COVERED, _ARM_COVERS = 0.08, 0.25
_LEAST_SHARPNESS = 0.8
_ARM_RADIUS, _ARM_PIXELS = 11, 1500
_DARK, _STRONG_EDGE, _NEW_EDGE, _LOST_EDGE = 16.0, 0.9, 0.6, 0.35


def is_obscured(image: Pixels, before: Pixels, within: Pixels) -> bool:
    """Covered, or out of focus."""
    kept = _edges_kept(image, before, within)
    return bool(np.mean(kept < _LOST_EDGE) > _MOST_COVERED or np.median(kept) < _LEAST_SHARPNESS)


def arm_in(changed: Pixels, image: Pixels, before: Pixels, calibration: Floats) -> Pixels:
    """What has come from the side, is thicker than a flight, and is no shadow."""
    box = np.ones((_ARM_RADIUS,) * 2, np.uint8)
    closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, box)
    inside = cv2.erode(change.board_mask(calibration, change.WATCHED_MM), box, iterations=2, borderValue=(0,))
    cores = (cv2.distanceTransform(closed, cv2.DIST_L2, 3) > _ARM_RADIUS).astype(np.uint8)
    for mask, _ in change.blobs_in(change.grow(cores, _ARM_RADIUS) & closed, _ARM_PIXELS):
        if (mask > inside).any() and np.mean(_edges_kept(image, before, mask) < _LOST_EDGE) > _ARM_COVERS:
            return mask
    return change.NOTHING


def new_edges(image: Pixels, before: Pixels) -> Pixels:
    """Where the earlier picture had none near."""
    new = _edges(image)
    return np.asarray((new > _NEW_EDGE) & (new > 2 * change.grow(_edges(before), 1)), np.uint8)


def _edges_kept(image: Pixels, before: Pixels, within: Pixels) -> Floats:
    """For each strong edge of the earlier picture, the share of its strength that is left."""
    old, new = _edges(before), change.grow(_edges(image), 1)
    strong = (old > _STRONG_EDGE) & (old >= _LEAST_SHARPNESS * change.grow(old, 1)) & (within > 0)
    return np.asarray(new[strong] / old[strong]) if strong.any() else np.ones(1)


def _edges(image: Pixels) -> Floats:
    """Steps in the logarithm of brightness, which a shadow leaves as they are."""
    light = cv2.log(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32) + np.float32(_DARK))
    return np.asarray(cv2.magnitude(cv2.Sobel(light, cv2.CV_32F, 1, 0), cv2.Sobel(light, cv2.CV_32F, 0, 1)))
