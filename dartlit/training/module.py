"""The LightningModule: the net, the loss, and decoding with NMS."""

import copy
from functools import partial
from typing import Any

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, distributed, nn

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.metrics import Metrics, summarise
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.models.net_input import pixels_to_input
from dartlit.models.task import Task
from dartlit.reports.results import Result, judge_row
from dartlit.training.data.samples import Batch
from dartlit.training.runs.plan import Plan


class DartModule(LightningModule):
    """Trains `net`. `average`, the EMA of its weights, is what is validated and saved."""

    def __init__(self, plan: Plan, net: nn.Module, task: Task, val_rows: list[Row]) -> None:
        super().__init__()
        self.net: nn.Module = task.wrap(net).train().to(memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.net).requires_grad_(False)
        self.manifest, self._detector = plan.manifest, Detector(plan.manifest, plan.family, self._run)
        self.val_results: dict[int, Result] = {}
        self.val_metrics: Metrics | None = None
        self._task, self._loss, self._optimisation = task, plan.loss, plan.optimisation
        self._val_rows = val_rows

    @property
    def model(self) -> nn.Module:
        """The EMA, less what only training needs."""
        return self._task.unwrap(self.average)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimiser = self._optimisation.optimiser(self.net)
        factor = partial(self._optimisation.lr_factor, steps=int(self.trainer.estimated_stepping_batches))
        # In a lambda, which the scheduler leaves out of checkpoints.
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: factor(step))
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def training_step(self, batch: Batch, batch_index: int) -> Tensor:
        terms = self._loss(
            self.net(pixels_to_input(batch.images, self.manifest.input)), batch.targets, self._detector.coder
        )
        loss = torch.stack(list(terms.values())).sum()
        if not loss.isfinite():
            raise self.diverged("the loss")
        self.log_dict({f"train/loss_{name}": term for name, term in terms.items()})
        self.log("train/loss", loss, prog_bar=True)
        self.log("train/lr", self.trainer.optimizers[0].param_groups[0]["lr"])
        return loss

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        step = self.global_step
        super().optimizer_step(*args, **kwargs)
        self._optimisation.update_ema(self.average, self.net, step)

    def diverged(self, what: str) -> DartlitError:
        return DartlitError(
            f"{what} turned NaN or infinite at step {self.global_step}, in epoch {self.current_epoch}. "
            f"Try an optimizer.lr below {self._optimisation.lr:g}, or trainer.precision=32-true."
        )

    def on_validation_epoch_start(self) -> None:
        self.val_results = {}
        if self.trainer.world_size > 1:
            # CPU ranks keep their own batch-norm statistics, and rank 0's are the ones saved.
            for buffer in self.average.buffers():
                distributed.broadcast(buffer, 0)

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        images, maps = batch.images.cpu().numpy(), self._maps_of(batch.images)
        for index, image, *heads in zip(batch.indices.tolist(), images, *maps, strict=True):
            seen = self._detector.predict(image, heads)
            self.val_results[index] = judge_row(seen, self._val_rows[index], self.manifest.board)

    def _maps_of(self, images: Tensor) -> list[Floats]:
        # In float32, as the saved model will run.
        with torch.autocast(self.device.type, enabled=False):
            return [head.cpu().numpy() for head in self.model(pixels_to_input(images, self.manifest.input))]

    def _run(self, image: Pixels) -> list[Floats]:
        return [head[0] for head in self._maps_of(torch.from_numpy(image[None]).to(self.device))]

    def on_validation_epoch_end(self) -> None:
        if self.trainer.world_size > 1:
            shares: list[Any] = [None] * self.trainer.world_size
            distributed.all_gather_object(shares, self.val_results)
            # Keyed by row, so that an image that padded a rank's share counts once.
            self.val_results = {index: result for share in shares for index, result in share.items()}
        self.val_metrics = summarise([result.outcome for result in self.val_results.values()])
        for name, value in self.val_metrics.items():
            if isinstance(value, int | float):
                self.log(f"val/{name}", float(value), prog_bar=name == "pcs", sync_dist=True, reduce_fx="max")
