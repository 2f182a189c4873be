"""What every coder does, and the rules that they share."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Detections, Keypoints

# Keeps exp() finite on the output of a diverging net.
LARGEST_LOG_SIZE = 10.0
# A point this far outside the frame is clamped in. One further out gives no target.
_CLAMP_REACH = 0.01


class Coder(Protocol):
    """Each method works on one image."""

    @property
    def input_size(self) -> int: ...

    def encode(self, keypoints: Keypoints) -> list[NDArray[Any]]:
        """The targets that the coder's loss takes."""

    def read_targets(self, targets: Sequence[NDArray[Any]]) -> Detections:
        """The inverse of `encode`."""

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """A net's raw maps to detections, before NMS."""


def frame_keypoints(keypoints: Keypoints, edge_margin: float = 0.0) -> Keypoints:
    """The keypoints that get a target, inside the frame. `edge_margin` drops those near its edge too."""
    low = edge_margin or -_CLAMP_REACH
    inside = ((keypoints.xy >= low) & (keypoints.xy <= 1 - low)).all(axis=1)
    return Keypoints(np.clip(keypoints.xy[inside], 0, 1 - 1e-6), keypoints.classes[inside])


def to_corners(centres: Floats, sizes: Floats | float) -> Floats:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=1)


def logit_below(confidence: float) -> float:
    """For a cheap first cut of a map, which rounding must not make stricter than the exact one."""
    return math.log(confidence / (1 - confidence)) - 1e-4
