"""A model's outcome on each row, and the figures over them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dartlit.common.natural_order import natural_key
from dartlit.common.progress import with_progress
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.board import Board
from dartlit.domain.metrics import Metrics, summarise
from dartlit.domain.outcomes import Outcome, judge
from dartlit.domain.selection import Prediction
from dartlit.inference.detector import Detector


class Result(NamedTuple):
    row: Row
    outcome: Outcome


class Evaluation(NamedTuple):
    model: str
    board: Board
    results: list[Result]


class Figures(Metrics):
    folders: dict[str, Metrics]


def judge_row(seen: Prediction, row: Row, board: Board) -> Result:
    return Result(row, judge(seen, row.calibration_xy, row.tips_xy, board))


def evaluate(model: Detector, rows: Sequence[Row], images: Images) -> list[Result]:
    size, board = model.manifest.input.size, model.manifest.board
    scored = with_progress(rows, "Scoring")
    return [judge_row(model.predict(images.read(row, size)), row, board) for row in scored]


def figures_of(results: Sequence[Result]) -> Figures:
    by_folder = defaultdict(list)
    for row, outcome in results:
        by_folder[row.folder].append(outcome)
    folders = {folder: summarise(by_folder[folder]) for folder in sorted(by_folder, key=natural_key)}
    return {**summarise([result.outcome for result in results]), "folders": folders}


def worst_first(results: Sequence[Result]) -> list[Result]:
    def badness(result: Result) -> tuple[int, bool, float]:
        outcome = result.outcome
        return outcome.score_error, outcome.cause is not None, max(outcome.tip_errors_mm, default=0)

    return sorted(results, key=badness, reverse=True)
