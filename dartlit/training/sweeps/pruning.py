"""Ends a trial whose validation PCS lags behind the others'."""

from typing import cast

import optuna
from lightning import Callback, LightningModule, Trainer

from dartlit.training.module import DartModule

_PRUNED_AFTER = "pruned_after_epoch"


class Pruning(Callback):
    def __init__(self, trial: optuna.Trial) -> None:
        self._trial = trial

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        metrics, epochs, prune = cast(DartModule, pl_module).val_metrics, trainer.current_epoch + 1, False
        if trainer.is_global_zero and metrics:
            if epochs not in self._stored().intermediate_values:
                self._trial.report(metrics["pcs"], epochs)
            prune = epochs != trainer.max_epochs and self._trial.should_prune()
            if prune:
                self._trial.set_user_attr(_PRUNED_AFTER, epochs)
        trainer.should_stop = trainer.strategy.broadcast(prune)

    def raise_if_pruned(self) -> None:
        """Asks the storage, since under DDP the callback ran in another process."""
        if epochs := self._stored().user_attrs.get(_PRUNED_AFTER):
            raise optuna.TrialPruned(f"after epoch {epochs}")

    def _stored(self) -> optuna.trial.FrozenTrial:
        return self._trial.study.get_trials(deepcopy=False)[self._trial.number]
