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
from lightning.pytorch.callbacks import ProgressBar, TQDMProgressBar
from lightning.pytorch.loggers import Logger

from dartlit.common.factory import Factory
from dartlit.data.datasets.source import Images
from dartlit.data.labels.splits import Splits
from dartlit.errors import UsageError
from dartlit.models.net_input import memory_format_for
from dartlit.models.timm_backbone import freeze_unused_stages
from dartlit.training.data_module import DartDataModule
from dartlit.training.distributed.hardware import Hardware
from dartlit.training.distributed.sync_norms import SyncNorms
from dartlit.training.module import DartModule
from dartlit.training.runs.dashboard import Dashboard, EventLogger
from dartlit.training.runs.first_net import first_net
from dartlit.training.runs.loggers import build_logger
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.progress_file import ProgressFile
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
    net = plan.model.family.build_net() if checkpoint else first_net(plan)
    freeze_unused_stages(net, plan.model.manifest.input.size)
    data = DartDataModule(plan, splits, images)
    module = DartModule(plan, net, data.task, splits.val)
    module.to(memory_format=memory_format_for(hardware.accelerator))
    try:
        _build_trainer(plan, hardware, data, callbacks).fit(module, datamodule=data, ckpt_path=checkpoint)
    except MisconfigurationException as error:
        raise UsageError(f"Lightning refuses this config: {error}") from error


def is_distributed(plan: Plan, hardware: Hardware) -> bool:
    return hardware.devices * hardware.num_nodes > 1 or plan.trainer.strategy != "auto"


def _build_trainer(
    plan: Plan, hardware: Hardware, data: DartDataModule, extra: Sequence[Callback]
) -> Trainer:
    loggers: list[Logger] = [EventLogger(plan.folder.path)] if plan.trainer.tensorboard else []
    loggers += [build_logger(logger, plan.folder) for logger in plan.trainer.loggers]
    callbacks = [
        _KeepSigterm(),
        ProgressFile(plan.folder.progress),
        Dashboard(data, plan.config),
        *(callback.build() for callback in plan.trainer.callbacks),
    ]
    callbacks += [*extra, RunSaver(plan.folder, plan.trainer.keep)]
    if plan.trainer.options.enable_progress_bar and not any(
        isinstance(callback, ProgressBar) for callback in callbacks
    ):
        callbacks.append(_ProgressBar(refresh_rate=1 if sys.stdout.isatty() else 50))
    distributed = is_distributed(plan, hardware)
    strategy = (
        plan.trainer.strategy.build() if isinstance(plan.trainer.strategy, Factory) else plan.trainer.strategy
    )
    options: dict[str, Any] = {
        "num_sanity_val_steps": 0,
        "enable_model_summary": False,
        # cuDNN's search picks other kernels from run to run.
        "benchmark": False,
        "sync_batchnorm": distributed and hardware.accelerator == "cuda",
        "default_root_dir": plan.folder.path,
        **plan.trainer.options.model_dump(),
        **hardware._asdict(),
        "strategy": "ddp" if distributed and strategy == "auto" else strategy,
    }
    if not data.splits.val:
        options["limit_val_batches"] = 0
    # Named, so that Lightning does not guess at SLURM or MPI from the environment.
    environment = TorchElasticEnvironment() if distributed else LightningEnvironment()
    plugins: list[Any] = [SafeCheckpointIO(), environment]
    if options["sync_batchnorm"]:
        plugins.append(SyncNorms())
    try:
        return Trainer(
            **options,
            logger=loggers,
            callbacks=callbacks,
            plugins=plugins,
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
