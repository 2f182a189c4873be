"""What the loggers get beside the module's own scalars. The pictures are for TensorBoard."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.utilities import rank_zero_only

from dartlit.common.nested import Section, flatten
from dartlit.domain.arrays import Pixels
from dartlit.domain.detections import Keypoints
from dartlit.media.drawing import draw_keypoints, draw_outcome, tile
from dartlit.media.resize import stretch
from dartlit.models.coder import Coder
from dartlit.reports.results import worst_first
from dartlit.training.data.samples import Batch
from dartlit.training.data_module import DartDataModule
from dartlit.training.module import DartModule

# The HParams tab needs a first value before training, which would spoil the curve of val/pcs.
_HPARAMS_METRIC = "hparams/best_pcs"
SPEED_METRIC = "train/images_per_second"
_PICTURE_SIDE = 480
_PICTURES = 4
# Pictures are most of an event file's size.
_PICTURE_EPOCHS = 8


class EventLogger(TensorBoardLogger):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, name="", version="", default_hp_metric=False)

    def save(self) -> None:
        """Leaves out Lightning's hparams.yaml: the run's config.yaml says the same."""
        self.experiment.flush()


def show_failed_start(folder: Path, hyperparameters: Mapping[str, Any]) -> None:
    """Gives a run that never reached its first step a line in the HParams tab all the same."""
    if not any(folder.glob("events.out.tfevents.*")):
        logger = EventLogger(folder)
        logger.log_hyperparams(dict(hyperparameters), {_HPARAMS_METRIC: 0.0})
        logger.finalize("failed")


def draw_batch(batch: Batch, coder: Coder) -> list[Pixels]:
    """Labels are read back from the targets, so the pictures show what the net is really taught."""
    pictures = []
    for index, image in enumerate(batch.images[:_PICTURES, ..., :3].contiguous().cpu().numpy()):
        labels = coder.read_targets([target[index].cpu().numpy() for target in batch.targets])
        pictures.append(draw_keypoints(stretch(image, _PICTURE_SIDE), Keypoints(labels.xy, labels.classes)))
    return pictures


class Dashboard(Callback):
    """Its name is the key of its state in stored checkpoints."""

    def __init__(self, data: DartDataModule, config: Section) -> None:
        self._data = data
        self._hyperparameters = {
            key: value if isinstance(value, int | float | str) else str(value)
            for key, value in flatten(config).items()
            if not key.endswith(("_target_", "overrides"))
        }
        self._best_pcs = 0.0
        self._images, self._since = 0, 0.0

    def state_dict(self) -> dict[str, Any]:
        return {"best_pcs": self._best_pcs}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best_pcs = state_dict["best_pcs"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # A run of a few steps should still show its loss.
        steps = min(trainer.log_every_n_steps, trainer.num_training_batches)  # type: ignore[attr-defined]
        trainer.log_every_n_steps = int(steps)  # type: ignore[attr-defined]
        for logger in trainer.loggers:
            if isinstance(logger, TensorBoardLogger):
                first = {_HPARAMS_METRIC: self._best_pcs}
                logger.log_hyperparams(dict(self._hyperparameters), first, trainer.global_step)
            else:
                logger.log_hyperparams(dict(self._hyperparameters))

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._images, self._since = 0, time.perf_counter()

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Batch, batch_idx: int
    ) -> None:
        self._images += len(batch.indices) * trainer.world_size
        if batch_idx + 1 == trainer.num_training_batches:
            speed = self._images / (time.perf_counter() - self._since)
            # Lightning would pass it on only where this step is one of every `log_every_n_steps`.
            pl_module.log(SPEED_METRIC, speed, logger=False)
            _log_now(trainer, SPEED_METRIC, speed)
        if batch_idx == 0 and trainer.is_global_zero and self._shows_pictures(trainer):
            self._show("train/augmented_batch", draw_batch(batch, self._data.coder), trainer)

    @rank_zero_only
    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module = cast(DartModule, pl_module)
        if module.val_metrics:
            self._best_pcs = max(self._best_pcs, module.val_metrics["pcs"])
            _log_now(trainer, _HPARAMS_METRIC, self._best_pcs)
        if self._shows_pictures(trainer):
            pictures = [
                draw_outcome(self._data.images.read(row, _PICTURE_SIDE), outcome, row.tips_xy)
                for row, outcome in worst_first(list(module.val_results.values()))[:_PICTURES]
            ]
            self._show("val/worst", pictures, trainer)

    @rank_zero_only
    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # A checkpoint follows, and the curves of a killed run should reach as far as it does.
        for logger in trainer.loggers:
            logger.save()

    def _shows_pictures(self, trainer: Trainer) -> bool:
        epochs = trainer.max_epochs or 1
        return (epochs - 1 - trainer.current_epoch) % -(-epochs // _PICTURE_EPOCHS) == 0

    def _show(self, tag: str, pictures: list[Pixels], trainer: Trainer) -> None:
        for logger in trainer.loggers:
            if isinstance(logger, TensorBoardLogger):
                logger.experiment.add_image(
                    tag, tile(pictures, columns=2), trainer.global_step, dataformats="HWC"
                )


def _log_now(trainer: Trainer, name: str, value: float) -> None:
    for logger in trainer.loggers:
        logger.log_metrics({name: value}, trainer.global_step)
