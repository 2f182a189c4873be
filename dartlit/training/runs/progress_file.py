"""Lets another program follow a run."""

from pathlib import Path
from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer

from dartlit.common.run_progress import RunProgress


class ProgressFile(Callback):
    """Keeps the share of the run's batches that are done in the JSON file `path`."""

    def __init__(self, path: Path) -> None:
        self._path, self._written = path, RunProgress("starting", 0.0)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        epochs_done = trainer.current_epoch + (batch_idx + 1) / trainer.num_training_batches
        progress = RunProgress("training", round(min(1, epochs_done / max(1, trainer.max_epochs or 1)), 2))
        if trainer.is_global_zero and progress != self._written:
            progress.write(self._path)
        self._written = progress
