"""Keypoints, the boxes that a net finds for them, and non-maximum suppression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Ints

DART = 0
CALIBRATION_CLASSES = (1, 2, 3, 4)
CLASSES = 5


class Keypoints(NamedTuple):
    """`xy` is `[N, 2]`, as fractions of the image, and `classes` is `[N]`."""

    xy: Floats
    classes: Ints


@dataclass(frozen=True)
class Detections:
    """`boxes` is `[N, 4]`, as x0, y0, x1, y1 in fractions of the image. The others are `[N]`."""

    boxes: Floats
    confidences: Floats
    classes: Ints

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.confidences for part in parts]),
            np.concatenate([part.classes for part in parts]),
        )

    @classmethod
    def from_ncnn_rows(cls, rows: Floats) -> Self:
        return cls(rows[:, 2:].astype(float), rows[:, 1].astype(float), rows[:, 0].astype(int) - 1)

    def ncnn_rows(self) -> Floats:
        """`[N, 6]`: class + 1, confidence, x0, y0, x1, y1."""
        return np.column_stack([self.classes + 1, self.confidences, self.boxes])

    def paddle_rows(self, image: int) -> Floats:
        """`[N, 7]`: the image's place in its batch, and then ncnn's row."""
        return np.insert(self.ncnn_rows(), 0, image, axis=1)

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, which: Ints | NDArray[np.bool_] | slice) -> Self:
        return type(self)(self.boxes[which], self.confidences[which], self.classes[which])

    @property
    def centres(self) -> Floats:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def most_confident_first(self) -> Self:
        return self[(-self.confidences).argsort(kind="stable")]


def pairwise_iou(first: Floats, second: Floats) -> Floats:
    """`[N, 4]` against `[M, 4]` gives `[N, M]`. Sides get no +1, and empty boxes overlap nothing."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    sides = np.maximum(high - low, 0)
    shared = sides[..., 0] * sides[..., 1]
    first_area, second_area = ((box[:, 2] - box[:, 0]) * (box[:, 3] - box[:, 1]) for box in (first, second))
    return np.asarray(shared / np.maximum(first_area[:, None] + second_area - shared, 1e-20))


def suppress(detections: Detections, iou: float, per_class: bool = True) -> Detections:
    """Greedy NMS: drops a box whose IoU with a kept one exceeds `iou`.

    The result is most confident first, and of two tied boxes the earlier wins.
    """
    ranked = detections.most_confident_first()
    ranks = np.arange(len(ranked))
    clashes = (pairwise_iou(ranked.boxes, ranked.boxes) > iou) & (ranks[:, None] < ranks)
    if per_class:
        clashes &= ranked.classes[:, None] == ranked.classes
    kept = np.ones(len(ranked), dtype=bool)
    for index in np.flatnonzero(clashes.any(axis=1)).tolist():
        if kept[index]:
            kept &= ~clashes[index]
    return ranked[kept]
