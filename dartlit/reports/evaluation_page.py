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


def _section(evaluation: Evaluation, images: Images) -> dict[str, Any]:
    model, board, results = evaluation
    figures = figures_of(results)
    wrong = [result for result in worst_first(results) if result.outcome.cause]
    photos = []
    for row, outcome in wrong[:_WORST_PHOTOS]:
        drawn = draw_outcome(images.read(row, _PHOTO_SIDE), outcome, row.tips_xy)
        photos.append({"name": row.path, "outcome": outcome, "jpeg": pages.inline_jpeg(drawn)})
    return {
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
    path: Path, evaluations: Sequence[Evaluation], comparison: Comparison | None, images: Images
) -> None:
    pages.write_page(
        path,
        "evaluation.html",
        sections=[_section(evaluation, images) for evaluation in evaluations],
        comparison=comparison and text.describe_comparison(comparison),
    )
