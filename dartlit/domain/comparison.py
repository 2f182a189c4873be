"""Whether two models differ by more than chance on the same images."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from dartlit.domain.metrics import Z_95
from dartlit.domain.outcomes import Outcome


class Comparison(TypedDict):
    images: int
    only_first_right: int
    only_second_right: int
    pcs_difference: float  # second minus first
    pcs_difference_interval: list[float]
    p_value: float
    significant: bool


def mcnemar_p(only_first: int, only_second: int) -> float:
    """Exact and two-sided: if the models are equal, each image on which they differ is a coin toss."""
    tosses = only_first + only_second
    ways, tail = 1, 0
    for heads in range(min(only_first, only_second) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return min(1.0, 2 * tail / (1 << tosses))


def sign_flip_p(differences: Sequence[int]) -> float:
    """The exact, two-sided permutation test of paired differences. With only -1, 0 and 1 it is McNemar's."""
    chances = np.ones(1)
    for size in filter(None, map(abs, differences)):
        chances = (np.pad(chances, (0, 2 * size)) + np.pad(chances, (2 * size, 0))) / 2
    sums = np.arange(len(chances)) - len(chances) // 2
    return min(1.0, float(chances[np.abs(sums) >= abs(sum(differences))].sum()))


def _difference_interval(only_first: int, only_second: int, images: int) -> list[float]:
    """Wald's 95% interval with half an image added to each of the four cases, so that it holds near 0."""
    first, second = ((count + 0.5) / (images + 2) for count in (only_first, only_second))
    reach = Z_95 * math.sqrt((first + second - (second - first) ** 2) / (images + 2))
    return [round(100 * max(-1.0, min(1.0, second - first + side * reach)), 2) for side in (-1, 1)]


def compare(first: Sequence[Outcome], second: Sequence[Outcome]) -> Comparison:
    right = [(a.score_error == 0, b.score_error == 0) for a, b in zip(first, second, strict=True)]
    only_first, only_second = right.count((True, False)), right.count((False, True))
    p_value = mcnemar_p(only_first, only_second)
    return Comparison(
        images=len(right),
        only_first_right=only_first,
        only_second_right=only_second,
        pcs_difference=100 * (only_second - only_first) / len(right),
        pcs_difference_interval=_difference_interval(only_first, only_second, len(right)),
        p_value=p_value,
        significant=p_value < 0.05,
    )
