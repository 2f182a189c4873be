"""The learning rate over a run."""

import math
from dataclasses import dataclass
from typing import Literal

from lightning.pytorch.utilities.types import LRSchedulerConfigType
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from dartlit.common.factory import Factory


def cosine_factor(step: int, steps: int, warmup: float) -> float:
    """Rises linearly over the first `warmup` of the steps, and falls as a cosine over all of them."""
    rise = min(1.0, (step + 1) / max(1.0, warmup * steps))
    return rise * (1 + math.cos(math.pi * min(1.0, step / steps))) / 2


def cosine_schedule(optimiser: Optimizer, steps: int, warmup: float) -> LRSchedulerConfigType:
    # In a lambda, which the scheduler leaves out of checkpoints.
    return {
        "scheduler": LambdaLR(optimiser, lambda step: cosine_factor(step, steps, warmup)),
        "interval": "step",
    }


@dataclass(frozen=True)
class Stepping:
    interval: Literal["step", "epoch"] | None = None
    monitor: str | None = None  # the logged metric that ReduceLROnPlateau watches


@dataclass(frozen=True)
class Schedule:
    """A user's own."""

    factory: Factory
    stepping: Stepping

    def configure(self, optimiser: Optimizer, steps: int, epochs: int) -> LRSchedulerConfigType:
        interval = self.stepping.interval or ("epoch" if self.stepping.monitor else "step")
        length = steps if interval == "step" else epochs
        scheduler = self.factory.build(optimiser, total_steps=length, T_max=length)
        return {"scheduler": scheduler, "interval": interval, "monitor": self.stepping.monitor}
