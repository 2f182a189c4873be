"""Figures, as a person reads them."""

from collections.abc import Mapping, Sequence
from typing import Any

from dartlit.common.terminal import one_line
from dartlit.domain.comparison import Comparison
from dartlit.domain.metrics import Metrics
from dartlit.reports.results import Figures

_COLUMNS = {
    "mase": ("MASE", ".2f"),
    "darts_right": ("darts", ".1f"),
    "segments_right": ("segments", ".1f"),
    "boards_found": ("boards", ".1f"),
    "tip_precision": ("precision", ".1f"),
    "tip_recall": ("recall", ".1f"),
    "tip_error_mm": ("tip mm", ".2f"),
    "calibration_error_mm": ("calib. mm", ".2f"),
}


def cell(figure: float | None, form: str) -> str:
    return "-" if figure is None else format(figure, form)


def aligned(cells: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells]


def headline(metrics: Metrics) -> str:
    low, high = metrics["pcs_interval"]
    return (
        f"PCS {metrics['pcs']:.1f} (95% interval {low:.1f} to {high:.1f}), "
        f"MASE {metrics['mase']:.2f}, on {metrics['images']} images. {describe_darts(metrics)}"
    )


def table_cells(figures: Figures) -> list[list[str]]:
    """A header, a line for all images, and one for each set and each folder where there are several."""

    def line(name: str, metrics: Mapping[str, Any]) -> list[str]:
        rest = [cell(metrics[key], form) for key, (_, form) in _COLUMNS.items()]
        interval = "{:.1f}-{:.1f}".format(*metrics["pcs_interval"])
        return [name, str(metrics["images"]), f"{metrics['pcs']:.1f}", interval, *rest]

    folders = figures["folders"] if len(figures["folders"]) > 1 else {}
    header = ["folder", "images", "PCS", "95%", *(title for title, _ in _COLUMNS.values())]
    return [
        header,
        line("(all)", figures),
        *(line(f"{one_line(name)}/*", metrics) for name, metrics in figures.get("sets", {}).items()),
        *(line(one_line(name) or ".", metrics) for name, metrics in folders.items()),
    ]


def describe_darts(metrics: Metrics) -> str:
    """A net that finds nothing is right on every empty board, so PCS alone can flatter it."""

    def share(percent: float | None) -> str:
        return "-" if percent is None else f"{percent:.1f}%"

    interval = metrics["darts_right_interval"]
    within = " (95% interval {:.1f} to {:.1f})".format(*interval) if interval else ""
    return (
        f"Darts right {share(metrics['darts_right'])}{within}, "
        f"darts found {share(metrics['tip_recall'])}, boards found {share(metrics['boards_found'])}"
    )


def describe_causes(metrics: Metrics) -> str:
    causes = [f"{count} {cause.replace('_', ' ')}" for cause, count in metrics["causes"].items() if count]
    return f"Images with a wrong segment: {', '.join(causes) or 'none'}"


def describe(figures: Figures) -> str:
    return "\n".join([headline(figures), "", *aligned(table_cells(figures)), "", describe_causes(figures)])


def describe_comparison(comparison: Comparison) -> str:
    low, high = comparison["pcs_difference_interval"]
    better = "second" if comparison["pcs_difference"] > 0 else "first"
    verdict = "The difference could be chance"
    if comparison["significant"]:
        verdict = f"The {better} model is better by more than chance"
    return (
        f"Second minus first: PCS {comparison['pcs_difference']:+.1f} "
        f"(95% interval {low:+.1f} to {high:+.1f}). "
        f"Only the first is right on {comparison['only_first_right']} images, "
        f"and only the second on {comparison['only_second_right']}.\n"
        f"{verdict} (p = {comparison['p_value']:.2g}, exact paired test over visits)."
    )
