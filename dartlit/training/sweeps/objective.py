"""Tells a trial its metric after each epoch, and ends one that lags behind the others."""

from pathlib import Path
from typing import cast

import optuna
from lightning import Callback, LightningModule, Trainer

from dartlit.domain.metrics import Metrics
from dartlit.errors import DartlitError, UsageError
from dartlit.reports.results import Figures
from dartlit.training.module import DartModule
from dartlit.training.runs.dashboard import SPEED_METRIC
from dartlit.training.runs.first_net import try_out
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.saving import SafeCheckpointIO

_PRUNED_AFTER = "pruned_after_epoch"


def check_metric(metric: str, plan: Plan) -> None:
    figures = [name for name, kind in Metrics.__annotations__.items() if kind in (int, float, float | None)]
    losses = try_out(plan, plan.model.family.build_net())
    logged = [f"val/{name}" for name in (*figures, *losses)] + [f"train/{name}" for name in (*losses, "lr")]
    roots = plan.config["data"].get("root")
    if isinstance(roots, list):
        logged += [f"val/{Path(root).name}/{name}" for root in roots for name in figures]
    # A user's callback may log anything, and an auxiliary task adds terms.
    if (
        metric not in (*logged, SPEED_METRIC)
        and not plan.trainer.callbacks
        and not metric.startswith("train/loss_")
    ):
        raise UsageError(f"these runs log no {metric}. Choose from: {', '.join([*logged, SPEED_METRIC])}")


class Objective(Callback):
    def __init__(self, trial: optuna.Trial, metric: str) -> None:
        self._trial, self._metric = trial, metric

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        value, epochs, prune = trainer.callback_metrics.get(self._metric), trainer.current_epoch + 1, False
        is_stale = self._metric.startswith("val/") and cast(DartModule, pl_module).val_metrics is None
        if trainer.is_global_zero and value is not None and not is_stale:
            if epochs not in self._stored().intermediate_values:
                self._trial.report(float(value), epochs)
            prune = epochs != trainer.max_epochs and self._trial.should_prune()
            if prune:
                self._trial.set_user_attr(_PRUNED_AFTER, epochs)
        trainer.should_stop |= trainer.strategy.broadcast(prune)

    def raise_if_pruned(self) -> None:
        """Asks the storage, since under DDP the callback ran in another process."""
        if epochs := self._stored().user_attrs.get(_PRUNED_AFTER):
            raise optuna.TrialPruned(f"after epoch {epochs}")

    def value(self, figures: Figures, folder: RunFolder, keep: str) -> float:
        """That of the saved model: on the whole split where it is a figure, else as its epoch logged it."""
        value = {f"val/{name}": figure for name, figure in figures.items()}.get(self._metric)
        if not isinstance(value, int | float):
            kept = folder.best_checkpoint if keep == "best" else folder.last_checkpoint
            value = self._stored().intermediate_values.get(
                SafeCheckpointIO().load_checkpoint(kept)["epoch"] + 1
            )
        if value is None:
            raise DartlitError(f"the saved epoch logged no {self._metric}")
        return value

    def _stored(self) -> optuna.trial.FrozenTrial:
        return self._trial.study.get_trials(deepcopy=False)[self._trial.number]
