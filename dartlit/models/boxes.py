"""What the families that find keypoints as boxes share."""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from dartlit.domain.arrays import Floats, Ints
from dartlit.domain.detections import Detections
from dartlit.models.coder import Coder

# Keeps exp() finite on the output of a diverging net.
LARGEST_LOG_SIZE = 10.0


@dataclass(frozen=True)
class Boxes(Detections):
    corners: Floats  # [N, 4], as x0, y0, x1, y1

    @classmethod
    def of(cls, corners: Floats, confidences: Floats, classes: Ints) -> Self:
        return cls((corners[:, :2] + corners[:, 2:]) / 2, confidences, classes, corners)

    @classmethod
    def from_ncnn_rows(cls, rows: Floats) -> Self:
        return cls.of(rows[:, 2:].astype(float), rows[:, 1].astype(float), rows[:, 0].astype(int) - 1)


class BoxCoder(Coder):
    """Decodes to `Boxes`, whose sizes are the net's own."""

    def overlaps(self, detections: Detections) -> Floats:
        return pairwise_iou(self.corners(detections), self.corners(detections))

    def corners(self, detections: Detections) -> Floats:
        return cast(Boxes, detections).corners


def pairwise_iou(first: Floats, second: Floats) -> Floats:
    """`[N, 4]` against `[M, 4]` gives `[N, M]`. Sides get no +1, and empty boxes overlap nothing."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = np.maximum(high - low, 0).prod(axis=2)
    first_area, second_area = ((box[:, 2:] - box[:, :2]).prod(axis=1) for box in (first, second))
    return np.asarray(shared / np.maximum(first_area[:, None] + second_area - shared, 1e-20))
