"""One place on the board from what several cameras see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats

# In standard deviations: where a measurement counts half, and where it is of another dart.
_HALF_WEIGHT, _ANOTHER_DART = 2.0, 6.0
_ROUNDS = 6


class Measurement(NamedTuple):
    """A new tip as one camera sees it."""

    camera: int
    xy_mm: Floats
    precision: Floats  # the inverse of its covariance, `[2, 2]`
    confidence: float
    # For a throw. At 1, this camera by itself would score it.
    evidence: float

    def deviations_from(self, xy_mm: Floats) -> float:
        return float(np.sqrt((xy_mm - self.xy_mm) @ self.precision @ (xy_mm - self.xy_mm)))


def fuse(measurements: Sequence[Measurement]) -> Floats:
    """Weighted least squares with Cauchy's loss, so that a camera which is far out is outvoted."""

    def cost(xy_mm: Floats) -> float:
        return sum(np.log1p((own.deviations_from(xy_mm) / _HALF_WEIGHT) ** 2) for own in measurements)

    def refined(xy_mm: Floats) -> Floats:
        for _ in range(_ROUNDS):
            weights = [
                own.precision / (1 + (own.deviations_from(xy_mm) / _HALF_WEIGHT) ** 2) for own in measurements
            ]
            pulls = [weight @ own.xy_mm for weight, own in zip(weights, measurements, strict=True)]
            xy_mm = np.linalg.solve(np.sum(weights, axis=0), np.sum(pulls, axis=0))
        return xy_mm

    if len(measurements) == 1:
        return measurements[0].xy_mm
    return min((refined(own.xy_mm) for own in measurements), key=cost)


def group_by_dart(measurements: Sequence[Measurement]) -> list[list[Measurement]]:
    """Each group has at most one of each camera. That with the most evidence is first."""
    left, groups = list(measurements), []
    while left:
        groups.append(max((_gathered(seed, left) for seed in left), key=evidence_of))
        left = [own for own in left if not any(own is member for member in groups[-1])]
    return groups


def evidence_of(group: Sequence[Measurement]) -> float:
    return sum(own.evidence for own in group)


def _gathered(seed: Measurement, others: Sequence[Measurement]) -> list[Measurement]:
    nearest = {seed.camera: seed}
    for own in sorted(others, key=lambda own: _apart(seed, own)):
        if _apart(seed, own) < _ANOTHER_DART:
            nearest.setdefault(own.camera, own)
    return list(nearest.values())


def _apart(first: Measurement, second: Measurement) -> float:
    gap = first.xy_mm - second.xy_mm
    covariance = np.linalg.inv(first.precision) + np.linalg.inv(second.precision)
    return float(np.sqrt(gap @ np.linalg.solve(covariance, gap)))
