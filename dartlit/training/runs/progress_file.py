"""Lets another program follow a run."""

from pathlib import Path
from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer

from dartlit.common.run_progress import RunProgress


class ProgressFile(Callback):
    """Keeps the run's stage, and the share of its batches that are done, in the JSON file `path`."""

    def __init__(self, path: str) -> None:
        self._path, self._written = Path(path), RunProgress("starting", 0.0)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        epochs_done = trainer.current_epoch + (batch_idx + 1) / trainer.num_training_batches
        self._write(trainer, RunProgress("training", round(epochs_done / (trainer.max_epochs or 1), 2)))

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._write(trainer, self._written._replace(stage="validating"))

    def _write(self, trainer: Trainer, progress: RunProgress) -> None:
        if trainer.is_global_zero and progress != self._written:
            progress.write(self._path)
        self._written = progress
