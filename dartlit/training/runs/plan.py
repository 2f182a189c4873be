"""Everything that a run needs, as plain objects that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dartlit.common.factory import Factory
from dartlit.common.nested import Section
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
class ModelPlan:
    """What is trained: read wherever a net or a coder is built."""

    family: Family
    manifest: Manifest
    init: Path | None


@dataclass(frozen=True)
class DataPlan:
    """What it is trained on: read by the data module."""

    source: Source
    loading: Loading
    augmentation: Augmentation
    pasting: Pasting


@dataclass(frozen=True)
class LearningPlan:
    """How its weights change: read by the Lightning module."""

    loss: Loss
    optimisation: Optimisation
    schedule: Schedule | None


@dataclass(frozen=True)
class TrainerPlan:
    """What runs the epochs and records them: read where Lightning's Trainer is built."""

    options: TrainerOptions
    strategy: Factory | str
    callbacks: list[Factory]
    loggers: list[Factory]
    tensorboard: bool
    keep: Literal["best", "last"]


@dataclass(frozen=True)
class Plan:
    folder: RunFolder
    config: Section  # the values that the rest was built from, which the folder keeps
    seed: int
    model: ModelPlan
    data: DataPlan
    learning: LearningPlan
    trainer: TrainerPlan
