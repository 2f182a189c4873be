"""The page of `dartlit compare`: the standings, the keys that differ, and every run's curves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.reports.events import RunEvents
from dartlit.reports.pages import write_page
from dartlit.reports.standings import Standing, label_of
from dartlit.reports.standings_table import cells_of, lines_of

_TAGS = ("val/pcs", "val/darts_right", "val/mase", "val/loss", "train/loss")
_MOST_POINTS = 150
# Okabe and Ito's colours, which the colour-blind can tell apart. Dashes tell more groups apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("none", "7 3", "2 3")


def write_standings_page(path: Path, standings: Sequence[Standing]) -> None:
    styles = [
        {"colour": _COLOURS[place % len(_COLOURS)], "dashes": _DASHES[place // len(_COLOURS) % len(_DASHES)]}
        for place in range(len(standings))
    ]
    runs = [
        (run, style, RunEvents(run))
        for standing, style in zip(standings, styles, strict=True)
        for run in standing["paths"]
        if Path(run).is_dir()
    ]
    keys = sorted({key for standing in standings for key in standing["settings"]})
    write_page(
        path,
        "compare.html",
        table=cells_of(lines_of(standings)),
        group_of_line=[place for place, standing in enumerate(standings) for _ in lines_of([standing])],
        groups=[
            {"label": label_of(standing), **standing, **style}
            for standing, style in zip(standings, styles, strict=True)
        ],
        keys=keys,
        plots=[plot for tag in _TAGS if (plot := _plot(tag, runs))],
    )


def _plot(tag: str, runs: Sequence[tuple[str, dict[str, str], RunEvents]]) -> dict[str, Any] | None:
    """Places are shares of the plot, from its lower left corner."""
    curves = [(run, style, _thinned(events.curve(tag))) for run, style, events in runs]
    curves = [curve for curve in curves if len(curve[2])]
    if not curves:
        return None
    steps, values = np.vstack([points for *_, points in curves]).T
    # A loss starts many times higher than it ends, which would flatten the part that matters.
    top = min(values.max(), 4 * np.median(values)) if "loss" in tag else values.max()
    across, up = _ticks(0, steps.max()), _ticks(min(values.min(), 0), top)
    low, span = np.array([across[0], up[0]]), np.array([np.ptp(across), np.ptp(up)])
    lines = [
        {"name": run, **style, "points": (points - low) / span, "dots": [((points[-1] - low) / span, run)]}
        for run, style, points in curves
    ]
    return {"tag": tag, "lines": lines, "across": across.tolist(), "up": up.tolist()}


def _thinned(curve: dict[int, float]) -> Floats:
    """`[N, 2]`, as steps and values. A long curve gives the means of its stretches."""
    points: Floats = np.reshape(sorted(curve.items()), (-1, 2))
    points = points[np.isfinite(points[:, 1])]
    if len(points) <= _MOST_POINTS:
        return points
    return np.array([part.mean(axis=0) for part in np.array_split(points, _MOST_POINTS)])


def _ticks(low: float, high: float) -> Floats:
    """About five round numbers that span the range."""
    rough = (high - low) / 5 or 0.2
    step = min(size for size in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if size >= rough)
    first = np.floor(low / step)
    return np.asarray(step * np.arange(first, max(np.ceil(high / step), first + 1) + 1))
