"""One process's part in a run."""

import logging
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.fabric.utilities.warnings import PossibleUserWarning
from lightning.pytorch.callbacks import TQDMProgressBar
from torch import nn

from dartlit.data.datasets.source import Images
from dartlit.data.labels.splits import Splits
from dartlit.errors import UsageError
from dartlit.models.model_file import load_model
from dartlit.training.data_module import DartDataModule
from dartlit.training.distributed.hardware import Hardware
from dartlit.training.module import DartModule
from dartlit.training.runs.dashboard import Dashboard, EventLogger
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.saving import RunSaver, SafeCheckpointIO


class _ProgressBar(TQDMProgressBar):
    def get_metrics(self, *args: Any) -> dict[str, Any]:
        return {name: value for name, value in super().get_metrics(*args).items() if name != "v_num"}


class _KeepSigterm(Callback):
    """Takes back SIGTERM from Lightning, whose handler exits with status 0, or deadlocks DDP."""

    def __init__(self) -> None:
        self._handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        signal.signal(signal.SIGTERM, self._handler)


def fit(
    plan: Plan, hardware: Hardware, splits: Splits, images: Images, callbacks: Sequence[Callback]
) -> None:
    """Trains from the folder's last checkpoint, or from the start where it has none."""
    _quieten_lightning()
    checkpoint = plan.folder.last_checkpoint if plan.folder.last_checkpoint.exists() else None
    torch.manual_seed(plan.seed)
    net = plan.family.build_net() if checkpoint else first_weights(plan)
    data = DartDataModule(plan, splits, images)
    module = DartModule(plan, net, data.task, splits.val)
    _build_trainer(plan, hardware, data, callbacks).fit(module, datamodule=data, ckpt_path=checkpoint)


def first_weights(plan: Plan) -> nn.Module:
    net = plan.family.build_net()
    if plan.init:
        donor, manifest = load_model(plan.init)
        try:
            net.load_state_dict(donor.state_dict())
        except RuntimeError as error:
            theirs, ours = manifest.architecture, plan.manifest.architecture
            unlike = [key for key in plan.family.net_keys if theirs.get(key) != ours.get(key)]
            needed = " ".join(f"model.{key}={theirs.get(key)}" for key in unlike)
            if theirs["name"] != ours["name"]:
                needed = f"model={theirs['name']}"
            raise UsageError(
                f"init={plan.init} is another net than this run's. To match it, add {needed}"
            ) from error
    return net


def _build_trainer(
    plan: Plan, hardware: Hardware, data: DartDataModule, extra: Sequence[Callback]
) -> Trainer:
    logger = EventLogger(plan.folder.path)
    callbacks = [_KeepSigterm(), Dashboard(logger, data, plan.hyperparameters), *extra]
    callbacks.append(RunSaver(plan.folder, plan.keep))
    if plan.trainer.enable_progress_bar:
        callbacks.append(_ProgressBar(refresh_rate=1 if sys.stdout.isatty() else 50))
    distributed = hardware.devices * hardware.num_nodes > 1
    on_cuda = hardware.accelerator == "cuda"
    options: dict[str, Any] = {
        "num_sanity_val_steps": 0,
        "enable_model_summary": False,
        "benchmark": on_cuda,
        "sync_batchnorm": distributed and on_cuda,
        **plan.trainer.model_dump(),
        **hardware._asdict(),
        "strategy": "ddp" if distributed else "auto",
    }
    # Named, so that Lightning does not guess at SLURM or MPI from the environment.
    environment = TorchElasticEnvironment() if distributed else LightningEnvironment()
    try:
        return Trainer(
            **options,
            logger=logger,
            callbacks=callbacks,
            plugins=[SafeCheckpointIO(), environment],
            use_distributed_sampler=False,
        )
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise UsageError(f"trainer: {error}") from error


def _quieten_lightning() -> None:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    # Advice on workers and logging that the defaults have already weighed.
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", category=FutureWarning, module="lightning")
