"""Runs and models as `dartlit compare` sees them: their settings under the config's keys."""

from pathlib import Path
from typing import Any

from dartlit.cli.config.sections import build
from dartlit.common.nested import flatten
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.board import Board
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.reports.standings import Contender
from dartlit.reports.totals import Totals, read_totals
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.stored_config import read_config

# These change nothing that is learned.
_UNSHOWN = (
    "seed",
    "format_version",
    "overrides",
    "origin",
    "loggers.",
    "tensorboard",
    "data.workers",
    "data.cache_mb",
)
_UNSHOWN_OF_TRAINER = ("trainer.enable_progress_bar", "trainer.log_every_n_steps")


def _settings(values: Any) -> dict[str, Any]:
    return {
        key: value
        for key, value in flatten(values).items()
        if not key.startswith(_UNSHOWN + _UNSHOWN_OF_TRAINER) and value is not None
    }


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def read_run(folder: RunFolder, split: str, totals: Totals | None = None) -> Contender:
    """With no `totals`, it takes those that the run stored."""
    config = read_config(folder)
    totals = totals or read_totals(folder.totals, split)
    if not totals:
        raise DartlitError(f"{folder.path} has no {split} split")
    return Contender(_short(folder.path), _settings(config), totals, config.get("seed", 0))


def read_model(path: Path, model: Detector, totals: Totals) -> Contender:
    kind, manifest = type(model.family), model.manifest
    family = {
        "_target_": f"{kind.__module__}.{kind.__qualname__}",
        **model.family.model_dump(exclude={"name"}),
    }
    stated = manifest.model_dump(include={"selection", "board"})
    return Contender(
        path, _settings({"model": family, "data.input_size": manifest.input.size, **stated}), totals
    )


def split_of_run(folder: RunFolder, split: str) -> tuple[list[Row], Images]:
    # On demand: it takes seconds to import, and most comparisons read stored totals.
    from dartlit.cli.config.planning import plan_data, with_absolute_paths

    values = with_absolute_paths(read_config(folder))
    splits, images = plan_data(values["data"])[0].load(build(Board, "board", values.get("board", {})))
    if not getattr(splits, split):
        raise DartlitError(f"{folder.path} has no {split} split")
    return getattr(splits, split), images
