"""Whether two models differ by more than chance on the same images. A visit counts as one draw."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from dartlit.domain.metrics import Z_95, Visits, sums_by_visit
from dartlit.domain.outcomes import Outcome


class Comparison(TypedDict):
    images: int
    only_first_right: int
    only_second_right: int
    pcs_difference: float  # second minus first
    pcs_difference_interval: list[float]
    p_value: float
    significant: bool


def sign_flip_p(differences: Sequence[int], visits: Visits = None) -> float:
    """The exact, two-sided permutation test of paired differences, in which a visit's images flip together.

    With one image a visit, and only -1, 0 and 1, it is McNemar's.
    """
    sums = sums_by_visit(differences, visits).astype(int)
    sums //= max(1, np.gcd.reduce(sums))
    chances = np.ones(1)
    for size in np.abs(sums[sums != 0]):
        chances = (np.pad(chances, (0, 2 * size)) + np.pad(chances, (2 * size, 0))) / 2
    totals = np.arange(len(chances)) - len(chances) // 2
    return min(1.0, float(chances[np.abs(totals) >= abs(sums.sum())].sum()))


def _difference_interval(differences: Sequence[int], visits: Visits) -> list[float]:
    """Wald's 95% interval with half a visit added to each of the four cases, so that it holds near 0."""
    sums, sizes = sums_by_visit(differences, visits), sums_by_visit([1] * len(differences), visits)
    images = sizes.sum() + 2 * sizes.mean()
    mean = sums.sum() / images
    squares = np.square(sums - mean * sizes).sum() + sizes.mean() ** 2 * (1 + 2 * mean**2)
    reach = Z_95 * math.sqrt(squares) / images
    return [round(100 * float(np.clip(mean + side * reach, -1, 1)), 2) for side in (-1, 1)]


def compare(first: Sequence[Outcome], second: Sequence[Outcome], visits: Visits = None) -> Comparison:
    gains = [(b.score_error == 0) - (a.score_error == 0) for a, b in zip(first, second, strict=True)]
    p_value = sign_flip_p(gains, visits)
    return Comparison(
        images=len(gains),
        only_first_right=gains.count(-1),
        only_second_right=gains.count(1),
        pcs_difference=100 * sum(gains) / len(gains),
        pcs_difference_interval=_difference_interval(gains, visits),
        p_value=p_value,
        significant=p_value < 0.05,
    )
