"""Any number of runs and models side by side. Runs that differ only in their seed count as one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypedDict

import numpy as np

from dartlit.common.natural_order import natural_key
from dartlit.domain.arrays import Floats
from dartlit.domain.comparison import sign_flip_p
from dartlit.domain.metrics import share_interval
from dartlit.reports.totals import Totals


@dataclass(frozen=True)
class Contender:
    path: Path
    settings: dict[str, Any]  # flat config keys, without the seed
    totals: Totals
    seed: int | None = None  # a run's; a model file has none


class Spread(TypedDict):
    mean: float
    deviation: float | None


class Scores(TypedDict):
    """Over seeds. The seeds judge the same images, so an interval is that of their mean counts."""

    images: int
    pcs: Spread
    pcs_interval: list[float]
    mase: Spread
    # None where there is no dart, or a run has not stored its counts.
    darts_right: Spread | None
    darts_right_interval: list[float] | None
    # Against the first, where the images are the same.
    pcs_difference: float | None
    p_value: float | None


class Standing(Scores):
    paths: list[str]
    seeds: list[int | None]
    settings: dict[str, Any]  # those on which the groups differ
    sets: dict[str, Scores]


def rank_groups(contenders: Sequence[Contender]) -> list[Standing]:
    """In their first order. A key that is off, or 0, is the same as one that is left out."""
    grouped = defaultdict(list)
    for run in contenders:
        alone = run.path if run.seed is None else None
        settings = repr(sorted((key, value) for key, value in run.settings.items() if value))
        grouped[settings, _images_of(run.totals), alone].append(run)
    groups = list(grouped.values())
    keys = _keys_that_differ([group[0] for group in groups])
    standings: list[Standing] = []
    for group in groups:
        seeds = [run.totals for run in group]
        first = [] if group is groups[0] else [run.totals for run in groups[0]]
        standings.append(
            {
                "paths": [str(run.path) for run in group],
                "seeds": [run.seed for run in group],
                "settings": {key: group[0].settings[key] for key in keys if key in group[0].settings},
                **scores_of(seeds, first),
                "sets": scores_by_set(seeds, first),
            }
        )
    return standings


def _images_of(totals: Totals) -> tuple[tuple[str, int], ...]:
    # With their totals, since two rendered sets have the same names.
    return tuple((image.path, image.labelled) for image in totals)


def _keys_that_differ(contenders: Sequence[Contender]) -> list[str]:
    def values(key: str) -> set[str]:
        # A model file does not say how it was trained, which is no difference.
        return {
            repr(run.settings.get(key) or None)
            for run in contenders
            if key in run.settings or run.seed is not None
        }

    return [
        key for key in sorted({key for run in contenders for key in run.settings}) if len(values(key)) > 1
    ]


def _spread(values: Sequence[float]) -> Spread:
    return Spread(mean=fmean(values), deviation=stdev(values) if len(values) > 1 else None)


def _errors(seeds: Sequence[Totals]) -> Floats:
    """`[seeds, images]`."""
    return np.array([[abs(image.labelled - image.predicted) for image in totals] for totals in seeds], float)


def scores_of(seeds: Sequence[Totals], first: Sequence[Totals] = ()) -> Scores:
    """`first` are the seeds of the runs that these are tested against."""
    errors, visits = _errors(seeds), [image.visit or image.path for image in seeds[0]]
    right = errors == 0
    scores = Scores(
        images=len(visits),
        pcs=_spread([100 * sum(seed) / len(seed) for seed in right.tolist()]),
        pcs_interval=share_interval(right.mean(axis=0).tolist(), [1] * len(visits), visits),
        mase=_spread(errors.mean(axis=1).tolist()),
        darts_right=None,
        darts_right_interval=None,
        pcs_difference=None,
        p_value=None,
    )
    hits = np.array([[image.darts_right for image in totals] for totals in seeds])
    darts = np.array([[image.darts_judged for image in totals] for totals in seeds])
    if darts.sum(axis=1).all():
        scores["darts_right"] = _spread((100 * hits.sum(axis=1) / darts.sum(axis=1)).tolist())
        scores["darts_right_interval"] = share_interval(
            hits.mean(axis=0).tolist(), darts.mean(axis=0).tolist(), visits
        )
    if first and _images_of(first[0]) == _images_of(seeds[0]):
        # Each image's change in the share of seeds that get it right, in whole numbers.
        differences = right.sum(axis=0) * len(first) - (_errors(first) == 0).sum(axis=0) * len(seeds)
        scores["pcs_difference"] = 100 * float(differences.mean()) / (len(first) * len(seeds))
        scores["p_value"] = sign_flip_p(differences.tolist(), visits)
    return scores


def scores_by_set(seeds: Sequence[Totals], first: Sequence[Totals] = ()) -> dict[str, Scores]:
    def only(name: str, runs: Sequence[Totals]) -> list[Totals]:
        return [[image for image in totals if image.set_name == name] for totals in runs]

    names = sorted({image.set_name for image in seeds[0]} - {""}, key=natural_key)
    return {name: scores_of(only(name, seeds), only(name, first)) for name in names}


def label_of(standing: Standing) -> str:
    first, *others = standing["paths"]
    return f"{first} and {len(others)} more" if others else first
