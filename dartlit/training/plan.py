"""Everything that a run needs, as plain objects that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dartlit.datasets.rendered import LifelikeSet
from dartlit.datasets.source import Images, Source
from dartlit.labels.splits import Splits
from dartlit.manifest import Manifest
from dartlit.training.augmentation import Augmentation
from dartlit.training.data_module import DartDataModule, Loading
from dartlit.training.module import Loss
from dartlit.training.optimisation import Optimisation
from dartlit.training.pasting import Paster, Pasting
from dartlit.training.run_folder import RunFolder
from dartlit.training.trainer_options import TrainerOptions
from dartlit.training.vote_loss import VoteLoss


@dataclass(frozen=True)
class Plan:
    folder: RunFolder
    source: Source
    loading: Loading
    augmentation: Augmentation
    pasting: Pasting
    manifest: Manifest
    loss: Loss
    optimisation: Optimisation
    trainer: TrainerOptions
    seed: int
    init: Path | None
    keep: Literal["best", "last"]
    hyperparameters: dict[str, Any]

    @property
    def learns_whole_darts(self) -> bool:
        """Only lifelike scenes say where the rest of each dart is."""
        wanted = isinstance(self.loss, VoteLoss) and self.loss.whole_dart > 0
        return wanted and isinstance(self.source, LifelikeSet) and not self.pasting.changes_images

    def data_module(self, splits: Splits, images: Images) -> DartDataModule:
        paster = Paster(self.pasting, splits.train, images, self.loading.train_size, self.manifest.board)
        architecture = self.manifest.architecture
        return DartDataModule(
            splits,
            images,
            architecture,
            self.augmentation,
            self.loading,
            self.seed,
            paster,
            self.learns_whole_darts,
        )
