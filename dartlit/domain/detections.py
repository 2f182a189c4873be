"""Labelled points, the points that a net finds, and non-maximum suppression (NMS)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Ints

DART = 0
CALIBRATION_CLASSES = (1, 2, 3, 4)
CLASSES = 5
# As a share of the image: how far a sure tip is off, where its net does not say.
_USUAL_SPREAD = 0.003


class Keypoints(NamedTuple):
    """`xy` is `[N, 2]`, as fractions of the image, and `classes` is `[N]`."""

    xy: Floats
    classes: Ints


@dataclass(frozen=True)
class Detections:
    """`xy` is `[N, 2]`, as fractions of the image. The others are `[N]`."""

    xy: Floats
    confidences: Floats
    classes: Ints

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    @staticmethod
    def of_darts(xy: Floats, confidences: Floats) -> "Detections":
        return Detections(xy, confidences, np.full(len(xy), DART))

    def spreads(self) -> Floats:
        """`[N, 2, 2]`: the covariance of each place."""
        return np.asarray(_USUAL_SPREAD**2 * np.eye(2) / self.confidences[:, None, None])

    def as_gaussians(self) -> "Gaussians":
        return Gaussians(self.xy, self.confidences, self.classes, self.spreads())

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, which: Ints | NDArray[np.bool_] | slice) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    def most_confident_first(self) -> Self:
        return self[(-self.confidences).argsort(kind="stable")]


@dataclass(frozen=True)
class Gaussians(Detections):
    """Of a net that says how sure it is of each place."""

    covariances: Floats

    def spreads(self) -> Floats:
        return self.covariances


# How much each detection overlaps each other one: `[N, N]`, from 0 to 1.
Overlaps: TypeAlias = Callable[[Detections], Floats]


def suppress(detections: Detections, overlaps: Overlaps, most: float, per_class: bool = True) -> Detections:
    """Greedy NMS: drops a detection that overlaps a kept one by more than `most`.

    The result is most confident first, and of two that tie the earlier wins.
    """
    ranked = detections.most_confident_first()
    clashes = np.triu(overlaps(ranked) > most, k=1)
    if per_class:
        clashes &= ranked.classes[:, None] == ranked.classes
    kept = np.ones(len(ranked), dtype=bool)
    for index in np.flatnonzero(clashes.any(axis=1)).tolist():
        if kept[index]:
            kept &= ~clashes[index]
    return ranked[kept]
