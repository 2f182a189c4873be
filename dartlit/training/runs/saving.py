"""Saves checkpoints and the model between epochs, each replaced atomically."""

import io
import pickle
from pathlib import Path
from typing import Any, Literal, cast

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.models.model_file import save_model
from dartlit.training.module import DartModule
from dartlit.training.runs.folder import RUN_FORMAT_VERSION, RunFolder

_VERSION_KEY = "dartlit_format_version"


class SafeCheckpointIO(TorchCheckpointIO):
    """Lightning's own moves a file in from TMPDIR, which a kill can leave empty."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        buffer = io.BytesIO()
        torch.save({**checkpoint, _VERSION_KEY: RUN_FORMAT_VERSION}, buffer)
        write_atomically(Path(path), buffer.getbuffer())

    def load_checkpoint(self, path: str | Path, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise DartlitError(
                f"{path} is damaged, is not a dartlit checkpoint, or holds state that is neither tensors nor "
                "plain values"
            ) from error
        if checkpoint.get(_VERSION_KEY) != RUN_FORMAT_VERSION:
            raise DartlitError(f"{path} was written by a newer dartlit, or by another program")
        return checkpoint


class RunSaver(Checkpoint):
    """The best epoch has the highest PCS. Of equals it is the latest, which has trained longest.

    Its name is the key of its state in stored checkpoints.
    """

    def __init__(self, folder: RunFolder, keep: Literal["best", "last"]) -> None:
        self._folder, self._keep = folder, keep
        self._best = -1.0

    def state_dict(self) -> dict[str, Any]:
        return {"best": self._best}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best = state_dict["best"]

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module = cast(DartModule, pl_module)
        if not all(weight.isfinite().all() for weight in module.state_dict().values()):
            raise module.diverged("a weight")
        metrics, module.val_metrics = module.val_metrics, None
        merit = metrics["pcs"] if metrics else -1.0
        is_best = merit >= self._best
        if is_best:
            self._best = merit
        if trainer.is_global_zero and not self._folder.last_checkpoint.exists():
            write_atomically(self._folder.first_save, b"")
        if trainer.is_global_zero and (is_best or self._keep == "last"):
            save_model(self._folder.model, module.model, module.manifest)
        if is_best:
            trainer.save_checkpoint(self._folder.best_checkpoint, weights_only=False)
        # Last of all: after a kill before this, the epoch runs again and writes the same files.
        trainer.save_checkpoint(self._folder.last_checkpoint, weights_only=False)
        if trainer.is_global_zero:
            self._folder.first_save.unlink(missing_ok=True)
