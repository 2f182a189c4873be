"""Figures over many images. Shares are percentages, and a figure with nothing to measure is None."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean, median
from typing import TypeAlias, TypedDict

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.outcomes import Cause, Outcome

Z_95 = NormalDist().inv_cdf(0.975)

# A name for each image's visit. With None, each image is a visit of its own.
Visits: TypeAlias = Sequence[str] | None


class Metrics(TypedDict):
    images: int
    pcs: float
    pcs_interval: list[float]
    mase: float
    darts_right: float | None
    darts_right_interval: list[float] | None
    segments_right: float
    boards_found: float | None
    tip_precision: float | None
    tip_recall: float | None
    tip_error_mm: float | None
    calibration_error_mm: float | None
    causes: dict[str, int]


def wilson_interval(right: float, trials: float) -> list[float]:
    """The 95% interval of a percentage. It keeps its width at 0 and at 100."""
    centre = right + Z_95**2 / 2
    reach = Z_95 * math.sqrt(right * (trials - right) / trials + Z_95**2 / 4)
    low, high = (100 * (centre + side * reach) / (trials + Z_95**2) for side in (-1, 1))
    return [round(max(low, 0.0), 2), round(min(high, 100.0), 2)]


def sums_by_visit(values: Sequence[float], visits: Visits) -> Floats:
    places = np.arange(len(values)) if visits is None else np.unique(visits, return_inverse=True)[1]
    return np.bincount(places, values).astype(float)


def share_interval(right: Sequence[float], trials: Sequence[float], visits: Visits) -> list[float]:
    """Wilson's, for as many trials as these are worth: a visit's photos tend to be right or wrong together.

    The counts are of each image. Both variances get one made-up visit that is all right or all wrong, so that
    a share near 0 or 100, which shows no variance, is worth only as many trials as it has visits.
    """
    hits, sizes = sums_by_visit(right, visits), sums_by_visit(trials, visits)
    share, usual_size = hits.sum() / sizes.sum(), np.square(sizes).sum() / sizes.sum()
    between_visits = np.square(hits - share * sizes).sum() + usual_size**2 / 4
    if_independent = sizes.sum() * share * (1 - share) + usual_size / 4
    worth = float(sizes.sum() / max(1, between_visits / if_independent))
    return wilson_interval(float(share) * worth, worth)


def _share(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _median_mm(errors: list[float]) -> float | None:
    # Rounded, because the digits beyond depend on the batch size and the number of threads.
    return round(median(errors), 3) if errors else None


def summarise(outcomes: Sequence[Outcome], visits: Visits = None) -> Metrics:
    images = len(outcomes)
    right = [outcome.score_error == 0 for outcome in outcomes]
    matched = sum(len(outcome.matches) for outcome in outcomes)
    found = [outcome.board_found for outcome in outcomes if outcome.has_board]
    causes = Counter(outcome.cause for outcome in outcomes)
    darts_right = [outcome.darts_right for outcome in outcomes]
    darts = [outcome.darts_judged for outcome in outcomes]
    return Metrics(
        images=images,
        pcs=100 * sum(right) / images,
        pcs_interval=share_interval(right, [1] * images, visits),
        mase=fmean(outcome.score_error for outcome in outcomes),
        darts_right=_share(sum(darts_right), sum(darts)),
        darts_right_interval=share_interval(darts_right, darts, visits) if any(darts) else None,
        segments_right=100 * causes[None] / images,
        boards_found=_share(sum(found), len(found)),
        tip_precision=_share(matched, sum(len(outcome.prediction.tips) for outcome in outcomes)),
        tip_recall=_share(matched, sum(len(outcome.labelled) for outcome in outcomes)),
        tip_error_mm=_median_mm([mm for outcome in outcomes for mm in outcome.tip_errors_mm]),
        calibration_error_mm=_median_mm([mm for outcome in outcomes for mm in outcome.calibration_errors_mm]),
        causes={cause.value: causes[cause] for cause in Cause},
    )
