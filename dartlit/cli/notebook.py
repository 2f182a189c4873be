"""What the notebooks call. Each function takes the overrides of `dartlit train`."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from dartlit.cli.config.planning import plan_new_run
from dartlit.inference.detector import Detector
from dartlit.media.drawing import draw_keypoints, draw_outcome, tile
from dartlit.reports import text
from dartlit.reports.evaluation_page import write_page
from dartlit.reports.results import Evaluation, Figures, evaluate, figures_of, worst_first
from dartlit.reports.threshold_curves import trace_curves
from dartlit.training.data.samples import Batch
from dartlit.training.data_module import DartDataModule
from dartlit.training.runs.dashboard import draw_batch
from dartlit.training.runs.run import run

_SIDE = 480


def load_data(overrides: Sequence[str]) -> DartDataModule:
    plan = plan_new_run(overrides, Path())
    return DartDataModule(plan, *plan.data.source.load(plan.model.manifest.board))


def show_rows(data: DartDataModule, count: int = 8) -> Image.Image:
    rows = data.splits.train[:count]
    return Image.fromarray(
        tile([draw_keypoints(data.images.read(row, _SIDE), row.keypoints) for row in rows])
    )


def show_batch(data: DartDataModule, batch: Batch) -> Image.Image:
    return Image.fromarray(tile(draw_batch(batch, data.coder)))


def train(overrides: Sequence[str], folder: str) -> dict[str, Figures]:
    return run(plan_new_run(overrides, Path(folder)))


class ErrorStudy:
    """A model's results on the validation split."""

    def __init__(self, model: str, overrides: Sequence[str]) -> None:
        backend, data = Detector.load(Path(model)), load_data(overrides)
        self._model, self._images = backend, data.images
        self.results = evaluate(backend, data.splits.val, data.images)
        self._evaluation = Evaluation(model, backend.manifest.board, self.results)

    def describe(self) -> str:
        return text.describe(figures_of(self.results))

    def show_worst(self, count: int = 8, cause: str | None = None) -> Image.Image | None:
        chosen = [result for result in worst_first(self.results) if cause in (None, result.outcome.cause)]
        pictures = [
            draw_outcome(self._images.read(row, _SIDE), outcome, row.tips_xy)
            for row, outcome in chosen[:count]
        ]
        return Image.fromarray(tile(pictures)) if pictures else None

    def write_page(self, path: str) -> None:
        curves = trace_curves(self._model, [row for row, _ in self.results], self._images)
        write_page(Path(path), [self._evaluation], [curves], None, self._images)
