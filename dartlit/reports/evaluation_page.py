"""One self-contained HTML page: the figures, the errors on a board, and the worst photos."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dartlit.data.datasets.source import Images
from dartlit.domain.comparison import Comparison
from dartlit.domain.outcomes import Outcome
from dartlit.media.drawing import draw_outcome
from dartlit.reports import pages, text
from dartlit.reports.results import Evaluation, figures_of, worst_first
from dartlit.reports.threshold_curves import Curves, threshold_cells

_WORST_PHOTOS = 24
_PHOTO_SIDE = 800


def _marks(outcome: Outcome) -> list[dict[str, Any]]:
    """Each dart's fate, at its place on the labelled board."""
    partner = dict(outcome.matches)
    marks = []
    for index, point in enumerate(outcome.labelled_mm):
        kind = "missed"
        if index in partner:
            kind = "right" if outcome.predicted[partner[index]] == outcome.labelled[index] else "across"
        end = outcome.predicted_mm[partner[index]] if index in partner else point
        marks.append({"kind": kind, "at": point, "end": end})
    unmatched = np.delete(outcome.predicted_mm, list(partner.values()), axis=0)
    return marks + [{"kind": "invented", "at": point, "end": point} for point in unmatched]


def _line(dots: list[tuple[tuple[float, float], str]]) -> dict[str, Any]:
    return {"name": "", "colour": "#0072b2", "dashes": "none", "points": [at for at, _ in dots], "dots": dots}


def _charts(curves: Curves) -> dict[str, Any]:
    precision = [
        ((point["tip_recall"] / 100, point["tip_precision"] / 100), f"threshold {point['dart_confidence']:g}")
        for point in curves["thresholds"]
        if point["tip_recall"] is not None and point["tip_precision"] is not None
    ]
    reliability = [
        ((part["confidence"], part["right"] / 100), f"{part['darts']} darts")
        for part in curves["reliability"]
    ]
    diagonal = _line([]) | {"colour": "#888", "dashes": "4 4", "points": [(0, 0), (1, 1)]}
    return {
        "precision": [_line(precision)],
        "reliability": [diagonal, _line(reliability)],
        "thresholds": threshold_cells(curves),
    }


def _section(evaluation: Evaluation, curves: Curves, images: Images) -> dict[str, Any]:
    model, board, results = evaluation
    figures = figures_of(results)
    wrong = [result for result in worst_first(results) if result.outcome.cause]
    photos = []
    for row, outcome in wrong[:_WORST_PHOTOS]:
        drawn = draw_outcome(images.read(row, _PHOTO_SIDE), outcome, row.tips_xy)
        photos.append({"name": row.path, "outcome": outcome, "jpeg": pages.inline_jpeg(drawn)})
    return {
        **_charts(curves),
        "model": model,
        "headline": text.headline(figures),
        "table": text.table_cells(figures),
        "causes": text.describe_causes(figures),
        "board": pages.board_outline(board),
        "marks": [
            {**mark, "name": row.path}
            for row, outcome in results
            if outcome.board_found
            for mark in _marks(outcome)
        ],
        "photos": photos,
        "wrong": len(wrong),
    }


def write_page(
    path: Path,
    evaluations: Sequence[Evaluation],
    curves: Sequence[Curves],
    comparison: Comparison | None,
    images: Images,
) -> None:
    pages.write_page(
        path,
        "evaluation.html",
        sections=[_section(*parts, images) for parts in zip(evaluations, curves, strict=True)],
        comparison=comparison and text.describe_comparison(comparison),
    )
