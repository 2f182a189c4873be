"""Any number of runs and models side by side. Runs that differ only in their seed count as one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple, TypedDict

import numpy as np

from dartlit.domain.comparison import sign_flip_p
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
        return [(path, labelled) for path, labelled, _ in self.totals]

    @property
    def errors(self) -> list[int]:
        return [abs(labelled - predicted) for _, labelled, predicted in self.totals]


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
    # Against the first, where the images are the same.
    pcs_difference: float | None
    p_value: float | None


class _Paired(NamedTuple):
    pcs_difference: float | None = None
    p_value: float | None = None


def rank_groups(contenders: Sequence[Contender]) -> list[Standing]:
    """In their first order. A key that is off, or 0, is the same as one that is left out."""
    grouped = defaultdict(list)
    for own in contenders:
        alone = own.path if own.seed is None else None
        settings = repr(sorted((key, value) for key, value in own.settings.items() if value))
        grouped[settings, tuple(own.images), alone].append(own)
    groups = list(grouped.values())
    keys = _keys_that_differ([group[0] for group in groups])
    standings = []
    for group in groups:
        paired = _Paired() if group is groups[0] else _pair(groups[0], group)
        standing = Standing(
            paths=[str(own.path) for own in group],
            seeds=[own.seed for own in group],
            settings={key: group[0].settings[key] for key in keys if key in group[0].settings},
            images=len(group[0].totals),
            pcs=_spread([100 * own.errors.count(0) / len(own.totals) for own in group]),
            mase=_spread([fmean(own.errors) for own in group]),
            pcs_difference=paired.pcs_difference,
            p_value=paired.p_value,
        )
        standings.append(standing)
    return standings


def _keys_that_differ(contenders: Sequence[Contender]) -> list[str]:
    def values(key: str) -> set[str]:
        # A model file does not say how it was trained, which is no difference.
        return {
            repr(own.settings.get(key) or None)
            for own in contenders
            if key in own.settings or own.seed is not None
        }

    return [
        key for key in sorted({key for own in contenders for key in own.settings}) if len(values(key)) > 1
    ]


def _spread(values: Sequence[float]) -> Spread:
    return Spread(mean=fmean(values), deviation=stdev(values) if len(values) > 1 else None)


def _pair(first: Sequence[Contender], second: Sequence[Contender]) -> _Paired:
    if first[0].images != second[0].images:
        return _Paired()
    before, after = (np.equal([own.errors for own in group], 0).sum(axis=0) for group in (first, second))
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

    cells = [["run", "seeds", "images", "PCS", "MASE", "against first", "p"]]
    for own in standings:
        paired = ["-" if own is standings[0] else "other images", "-"]
        if own["p_value"] is not None:
            paired = [f"{own['pcs_difference']:+.1f}", f"{own['p_value']:.2g}"]
        figures = [spread(own["pcs"], ".1f"), spread(own["mase"], ".2f")]
        cells.append([label_of(own), str(len(own["seeds"])), str(own["images"]), *figures, *paired])
    return cells


def describe_standings(standings: Sequence[Standing]) -> str:
    cells = standing_cells(standings)
    settings = [" ".join(f"{key}={value}" for key, value in own["settings"].items()) for own in standings]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths), keys]).rstrip()
        for (name, *rest), keys in zip(cells, ["keys that differ", *settings], strict=True)
    )
