"""A model's outcome on each row, and the figures over them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, NotRequired, cast

from dartlit.common.natural_order import natural_key
from dartlit.common.progress import with_progress
from dartlit.data.datasets.source import ImageFiles, Images
from dartlit.data.labels.rows import Row
from dartlit.data.labels.sequences import successive, with_new_tips
from dartlit.domain.board import Board
from dartlit.domain.comparison import Comparison, compare
from dartlit.domain.metrics import Metrics, summarise
from dartlit.domain.outcomes import Outcome, judge
from dartlit.domain.selection import Prediction
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.photo import Photo


class Result(NamedTuple):
    row: Row
    outcome: Outcome


class Evaluation(NamedTuple):
    model: str
    board: Board
    results: list[Result]


class Figures(Metrics):
    folders: dict[str, Metrics]
    sets: NotRequired[dict[str, Metrics]]  # where there are several


def judge_row(seen: Prediction, row: Row, board: Board) -> Result:
    """Where `predict` would give no score, the board counts as not found. A set may state its own board."""
    seen = replace(seen, calibration=None) if seen.why_unscorable else seen
    return Result(row, judge(seen, row.calibration_xy, row.tips_xy, row.of_set.board or board))


def evaluate(
    model: Detector, rows: Sequence[Row], images: Images, uncropped: bool = False, pairs: bool = False
) -> list[Result]:
    """Images count as cropped, but for `uncropped` and for those whose labelled board is small in them.

    With `pairs`, each image but a folder's first is judged on the darts that the one before it lacks.
    """
    size, board = model.manifest.input.size, model.manifest.board

    def result_of(earlier: Row | None, row: Row) -> Result:
        files = images if isinstance(images, ImageFiles) and (uncropped or row.window) else None

        def photo_of(row: Row) -> Photo:
            return Photo(files.file_of(row) if files else images.read(row, size), size)

        seen = see(model, photo_of(row), not files, photo_of(earlier) if earlier else None).prediction
        seen = seen.within(row.window) if files and row.window else seen
        return judge_row(seen, with_new_tips(row, earlier, board) if earlier else row, board)

    cases = successive(rows) if pairs else [(None, row) for row in rows]
    return [result_of(*case) for case in with_progress(cases, "Scoring")]


def visits_in(results: Sequence[Result]) -> list[str]:
    return [row.visit or row.path for row, _ in results]


def metrics_of(results: Sequence[Result]) -> Metrics:
    return summarise([result.outcome for result in results], visits_in(results))


def _metrics_by(name_of: Callable[[Row], str], results: Sequence[Result]) -> dict[str, Metrics]:
    parts = defaultdict(list)
    for result in results:
        parts[name_of(result.row)].append(result)
    return {name: metrics_of(parts[name]) for name in sorted(parts, key=natural_key)}


def metrics_by_set(results: Sequence[Result]) -> dict[str, Metrics]:
    """Empty, unless the rows are of several sets."""
    return _metrics_by(lambda row: row.of_set.name, [result for result in results if result.row.of_set.name])


def figures_of(results: Sequence[Result]) -> Figures:
    parts = {"folders": _metrics_by(lambda row: row.folder, results), "sets": metrics_by_set(results)}
    return cast(Figures, {**metrics_of(results), **{name: part for name, part in parts.items() if part}})


def compare_results(first: Sequence[Result], second: Sequence[Result]) -> Comparison:
    return compare([outcome for _, outcome in first], [outcome for _, outcome in second], visits_in(first))


def worst_first(results: Sequence[Result]) -> list[Result]:
    def badness(result: Result) -> tuple[int, bool, float]:
        outcome = result.outcome
        return outcome.score_error, outcome.cause is not None, max(outcome.tip_errors_mm, default=0)

    return sorted(results, key=badness, reverse=True)
