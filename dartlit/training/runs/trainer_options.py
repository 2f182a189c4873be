"""The `trainer` section of the config."""

from inspect import signature
from typing import Annotated, Any, Literal, Self

from lightning import Trainer
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

# The run sets these itself, or its promises rest on their defaults.
_RESERVED = {
    "callbacks",
    "logger",
    "plugins",
    "enable_checkpointing",
    "use_distributed_sampler",
    "fast_dev_run",
}
_StrategyName = Literal[
    "auto",
    "ddp",
    "ddp_spawn",
    "ddp_find_unused_parameters_true",
    "ddp_find_unused_parameters_false",
    "ddp_spawn_find_unused_parameters_true",
    "ddp_spawn_find_unused_parameters_false",
]


class TrainerOptions(BaseModel):
    """Arguments of Lightning's Trainer. Those not listed here pass through."""

    model_config = ConfigDict(extra="allow")

    max_epochs: PositiveInt
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: PositiveInt | Literal["auto"] = 1
    num_nodes: PositiveInt = 1
    # Only DDP's: the EMA and the saved model need whole weights in each process.
    strategy: _StrategyName | dict[str, Any] = "auto"
    precision: Literal["auto", "32-true", "32", 32, "bf16-mixed", "16-mixed"] = "auto"
    limit_train_batches: PositiveInt | Annotated[float, Field(gt=0, le=1)] | None = None
    limit_val_batches: NonNegativeInt | Annotated[float, Field(ge=0, le=1)] | None = None
    check_val_every_n_epoch: PositiveInt = 1
    log_every_n_steps: PositiveInt = 10
    enable_progress_bar: bool = True

    @model_validator(mode="after")
    def _only_trainer_arguments(self) -> Self:
        for key in self.model_extra or {}:
            if key in ("callbacks", "logger"):
                raise ValueError(f"in place of trainer.{key}, write +{key.rstrip('s')}s.NAME._target_=CLASS")
            if key not in signature(Trainer).parameters.keys() - _RESERVED:
                raise ValueError(f"trainer.{key} is not an option that Lightning's Trainer takes here")
        return self
