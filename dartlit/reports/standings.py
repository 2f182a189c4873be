"""Any number of runs and models side by side. Runs that differ only in their seed count as one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple, TypedDict

import numpy as np

from dartlit.domain.comparison import sign_flip_p
from dartlit.domain.metrics import wilson_interval
from dartlit.reports.totals import Totals


@dataclass(frozen=True)
class Contender:
    path: Path
    settings: dict[str, Any]  # flat config keys, without the seed
    totals: Totals
    seed: int | None = None  # a run's; a model file has none

    @property
    def images(self) -> list[tuple[str, int]]:
        # With their totals, since two rendered sets have the same names.
        return [(path, labelled) for path, labelled, _ in self.totals.images]

    @property
    def errors(self) -> list[int]:
        return [abs(labelled - predicted) for _, labelled, predicted in self.totals.images]


class Spread(TypedDict):
    mean: float
    deviation: float | None


class Standing(TypedDict):
    paths: list[str]
    seeds: list[int | None]
    settings: dict[str, Any]  # those on which the groups differ
    images: int
    pcs: Spread
    mase: Spread
    # None where there is no dart, or a run has not stored its counts.
    darts_right: Spread | None
    darts_right_interval: list[float] | None
    # Against the first, where the images are the same.
    pcs_difference: float | None
    p_value: float | None


class _Paired(NamedTuple):
    pcs_difference: float | None = None
    p_value: float | None = None


def rank_groups(contenders: Sequence[Contender]) -> list[Standing]:
    """In their first order. A key that is off, or 0, is the same as one that is left out."""
    grouped = defaultdict(list)
    for run in contenders:
        alone = run.path if run.seed is None else None
        settings = repr(sorted((key, value) for key, value in run.settings.items() if value))
        grouped[settings, tuple(run.images), alone].append(run)
    groups = list(grouped.values())
    keys = _keys_that_differ([group[0] for group in groups])
    standings = []
    for group in groups:
        paired = _Paired() if group is groups[0] else _pair(groups[0], group)
        darts_right, darts_right_interval = _darts_right(group)
        standing = Standing(
            paths=[str(run.path) for run in group],
            seeds=[run.seed for run in group],
            settings={key: group[0].settings[key] for key in keys if key in group[0].settings},
            images=len(group[0].images),
            pcs=_spread([100 * run.errors.count(0) / len(run.images) for run in group]),
            mase=_spread([fmean(run.errors) for run in group]),
            darts_right=darts_right,
            darts_right_interval=darts_right_interval,
            pcs_difference=paired.pcs_difference,
            p_value=paired.p_value,
        )
        standings.append(standing)
    return standings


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


def _darts_right(group: Sequence[Contender]) -> tuple[Spread, list[float]] | tuple[None, None]:
    """The seeds judge the same darts, so the interval is that of their mean counts."""
    counts = [darts for contender in group if (darts := contender.totals.darts) and darts[1]]
    if len(counts) < len(group):
        return None, None
    shares = [100 * right / judged for right, judged in counts]
    return _spread(shares), wilson_interval(*np.mean(counts, axis=0).tolist())


def _pair(first: Sequence[Contender], second: Sequence[Contender]) -> _Paired:
    if first[0].images != second[0].images:
        return _Paired()
    before, after = (np.equal([run.errors for run in group], 0).sum(axis=0) for group in (first, second))
    # Each image's change in the share of seeds that get it right, in whole numbers.
    differences = after * len(first) - before * len(second)
    steps = differences // max(1, np.gcd.reduce(differences))
    return _Paired(100 * float(differences.mean()) / (len(first) * len(second)), sign_flip_p(steps.tolist()))


def label_of(standing: Standing) -> str:
    first, *others = standing["paths"]
    return f"{first} and {len(others)} more" if others else first


def standing_cells(standings: Sequence[Standing]) -> list[list[str]]:
    """A header, and a line for each group."""

    def spread(figure: Spread, form: str) -> str:
        deviation = "" if figure["deviation"] is None else f" ± {figure['deviation']:{form}}"
        return f"{figure['mean']:{form}}{deviation}"

    cells = [["run", "seeds", "images", "PCS", "MASE", "darts", "95%", "PCS against first", "p"]]
    for standing in standings:
        paired = ["-" if standing is standings[0] else "other images", "-"]
        if standing["p_value"] is not None:
            paired = [f"{standing['pcs_difference']:+.1f}", f"{standing['p_value']:.2g}"]
        figures = [spread(standing["pcs"], ".1f"), spread(standing["mase"], ".2f")]
        darts, interval = standing["darts_right"], standing["darts_right_interval"]
        figures += (
            [spread(darts, ".1f"), "{:.1f}-{:.1f}".format(*interval)] if darts and interval else ["-", "-"]
        )
        cells.append(
            [label_of(standing), str(len(standing["seeds"])), str(standing["images"]), *figures, *paired]
        )
    return cells


def describe_standings(standings: Sequence[Standing]) -> str:
    cells = standing_cells(standings)
    settings = [
        " ".join(f"{key}={value}" for key, value in standing["settings"].items()) for standing in standings
    ]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths), keys]).rstrip()
        for (name, *rest), keys in zip(cells, ["keys that differ", *settings], strict=True)
    )
