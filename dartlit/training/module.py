"""The LightningModule: the net, the loss, and decoding with NMS."""

import copy
from statistics import fmean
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
from dartlit.inference.see import see
from dartlit.media.photo import Photo
from dartlit.models.net_input import pixels_to_input
from dartlit.models.task import Task, terms_of
from dartlit.reports.results import Result, judge_row, metrics_by_set
from dartlit.training.data.samples import Batch
from dartlit.training.optim.optimisation import update_ema
from dartlit.training.optim.schedule import cosine_schedule
from dartlit.training.runs.plan import Plan

# A net that finds nothing has the right total for every empty board, so PCS alone can flatter it.
_ON_PROGRESS_BAR = ("pcs", "boards_found", "tip_recall")


class DartModule(LightningModule):
    """Trains `net`. `average`, the EMA of its weights, is what is validated and saved."""

    def __init__(self, plan: Plan, net: nn.Module, task: Task, val_rows: list[Row]) -> None:
        super().__init__()
        self.net, self.loss = task.wrap(net).train(), plan.learning.loss
        self.average = copy.deepcopy(self.net).requires_grad_(False)
        self.manifest, self._detector = (
            plan.model.manifest,
            Detector(plan.model.manifest, plan.model.family, self._run),
        )
        self.val_results: dict[int, Result] = {}
        self.val_metrics: Metrics | None = None
        self._val_losses: dict[int, dict[str, float]] = {}
        self._plan, self._options, self._task, self._val_rows = (
            plan,
            plan.learning.optimisation.options,
            task,
            val_rows,
        )

    @property
    def model(self) -> nn.Module:
        """The EMA, less what only training needs."""
        return self._task.unwrap(self.average)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        # A loss may have weights of its own.
        learners = nn.ModuleList(part for part in (self.net, self.loss) if isinstance(part, nn.Module))
        optimiser, plan = self._plan.learning.optimisation.optimiser(learners), self._plan
        steps = int(self.trainer.estimated_stepping_batches)
        if plan.learning.schedule:
            schedule = plan.learning.schedule.configure(optimiser, steps, plan.trainer.options.max_epochs)
        else:
            schedule = cosine_schedule(optimiser, steps, self._options.warmup)
        return {"optimizer": optimiser, "lr_scheduler": schedule}

    def training_step(self, batch: Batch, batch_index: int) -> Tensor:
        # So that a net with dropout resumes exactly.
        torch.manual_seed(hash((self._plan.seed, self.current_epoch, batch_index, self.global_rank)))
        maps = self.net(pixels_to_input(batch.images, self.manifest.input))
        terms = terms_of(self._task.loss(self.loss), maps, batch.targets, self._detector.coder)
        if not terms["loss"].isfinite():
            raise self.diverged("the loss")
        for name, term in terms.items():
            self.log(f"train/{name}", term, prog_bar=name == "loss")
        self.log("train/lr", self.trainer.optimizers[0].param_groups[0]["lr"])
        return terms["loss"]

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        step = self.global_step
        super().optimizer_step(*args, **kwargs)
        update_ema(self.average, self.net, self._options.average_decay, step)

    def diverged(self, what: str) -> DartlitError:
        return DartlitError(
            f"{what} turned NaN or infinite at step {self.global_step}, in epoch {self.current_epoch}. "
            f"Try an optimizer.lr below {self._options.lr:g}, or trainer.precision=32-true."
        )

    def on_validation_epoch_start(self) -> None:
        self.val_results, self._val_losses = {}, {}
        if self.trainer.world_size > 1:
            # CPU ranks keep their own batch-norm statistics, and rank 0's are the ones saved.
            for buffer in self.average.buffers():
                distributed.broadcast(buffer, 0)

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        images, batch_maps = batch.images.cpu().numpy(), self._maps_of(batch.images)
        # Image by image, so that the loss depends on neither the batch size nor the ranks.
        for place, index in enumerate(batch.indices.tolist()):
            maps, targets = ([part[place, None] for part in parts] for parts in (batch_maps, batch.targets))
            terms = terms_of(self.loss, maps, targets, self._detector.coder)
            self._val_losses[index] = {name: float(term) for name, term in terms.items()}
            photo, heads = Photo(images[place], len(images[place])), [head[0].cpu().numpy() for head in maps]
            seen = see(self._detector, photo, cropped=True, maps=heads).prediction
            self.val_results[index] = judge_row(seen, self._val_rows[index], self.manifest.board)

    def _maps_of(self, images: Tensor) -> list[Tensor]:
        # In float32, as the saved model will run.
        with torch.autocast(self.device.type, enabled=False):
            return list(self.model(pixels_to_input(images, self.manifest.input)))

    def _run(self, image: Pixels) -> list[Floats]:
        return [
            head[0].cpu().numpy() for head in self._maps_of(torch.tensor(image[None], device=self.device))
        ]

    def on_validation_epoch_end(self) -> None:
        self.val_results, losses = self._gathered(self.val_results), self._gathered(self._val_losses).values()
        self.val_metrics = summarise([result.outcome for result in self.val_results.values()])
        names = dict.fromkeys(name for terms in losses for name in terms)
        means = {name: fmean(terms.get(name, 0) for terms in losses) for name in names}
        by_set = metrics_by_set(list(self.val_results.values())).items()
        sets = {f"{name}/{key}": value for name, metrics in by_set for key, value in metrics.items()}
        for name, value in {**self.val_metrics, **means, **sets}.items():
            if isinstance(value, int | float):
                shown = name in _ON_PROGRESS_BAR
                self.log(f"val/{name}", float(value), prog_bar=shown, sync_dist=True, reduce_fx="max")

    def _gathered(self, by_row: dict[int, Any]) -> dict[int, Any]:
        """From all ranks. Keyed by row, so that an image that padded a rank's share counts once."""
        shares = [by_row] * self.trainer.world_size
        if self.trainer.world_size > 1:
            distributed.all_gather_object(shares, by_row)
        return {index: value for share in shares for index, value in share.items()}
