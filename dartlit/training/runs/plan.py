"""Everything that a run needs, as plain objects that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dartlit.common.factory import Factory
from dartlit.data.datasets.source import Source
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest
from dartlit.models.task import Loss
from dartlit.training.data.augmentation import Augmentation
from dartlit.training.data.loading import Loading
from dartlit.training.data.pasting import Pasting
from dartlit.training.optim.optimisation import Optimisation
from dartlit.training.optim.schedule import Schedule
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.trainer_options import TrainerOptions


@dataclass(frozen=True)
class Plan:
    folder: RunFolder
    source: Source
    loading: Loading
    augmentation: Augmentation
    pasting: Pasting
    family: Family
    manifest: Manifest
    loss: Loss
    optimisation: Optimisation
    schedule: Schedule | None
    trainer: TrainerOptions
    strategy: Factory | str
    callbacks: list[Factory]
    loggers: list[Factory]
    tensorboard: bool
    seed: int
    init: Path | None
    keep: Literal["best", "last"]
    hyperparameters: dict[str, Any]
