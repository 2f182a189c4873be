"""One self-contained HTML page: the figures, the errors on a board, and the worst photos."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from dartlit.atomic import write_atomically
from dartlit.datasets.source import Images
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, WIRE_DEGREES, Board, polar_to_board
from dartlit.domain.comparison import Comparison
from dartlit.domain.outcomes import Outcome
from dartlit.drawing import draw_outcome
from dartlit.evaluation import text
from dartlit.evaluation.results import Evaluation, figures_of, worst_first
from dartlit.images.encode import encode_image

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


def _board_outline(board: Board) -> dict[str, Any]:
    numbers = polar_to_board(1.13 * board.double_outer_mm, WIRE_DEGREES + SECTOR_DEGREES / 2)
    return {
        "reach": 1.35 * board.double_outer_mm,
        "radii": board.radii_mm,
        "spokes": polar_to_board([board.bull_mm, board.double_outer_mm], WIRE_DEGREES[:, None]),
        "numbers": list(zip(SECTORS, numbers, strict=True)),
    }


def _section(evaluation: Evaluation, images: Images) -> dict[str, Any]:
    model, board, results = evaluation
    figures = figures_of(results)
    wrong = [result for result in worst_first(results) if result.outcome.cause]
    photos = []
    for row, outcome in wrong[:_WORST_PHOTOS]:
        jpeg = encode_image(
            draw_outcome(images.read(row, _PHOTO_SIDE), outcome, row.tips_xy, board), quality=75
        )
        photos.append({"name": row.path, "outcome": outcome, "jpeg": base64.b64encode(jpeg).decode()})
    return {
        "model": model,
        "headline": text.headline(figures),
        "table": text.table_cells(figures),
        "causes": text.describe_causes(figures),
        "board": _board_outline(board),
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
    loader = PackageLoader("dartlit.evaluation", ".")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = templates.get_template("page.html").render(
        sections=[_section(evaluation, images) for evaluation in evaluations],
        comparison=comparison and text.describe_comparison(comparison),
    )
    write_atomically(path, page.encode(errors="backslashreplace"))
