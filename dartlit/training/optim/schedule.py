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


class WarmupStableDecay(LambdaLR):
    """Rises for `warmup_steps`, stays level, and falls to 0 over the last `cooldown` share of the steps.

    Until it falls, it does not depend on the run's length. So a resumed run can be given more epochs, or
    just enough to cool down, and ends as if it had been planned so.
    """

    def __init__(self, optimizer: Optimizer, total_steps: int, warmup_steps: int, cooldown: float) -> None:
        if warmup_steps < 1 or not 0 < cooldown <= 1:
            raise ValueError("warmup_steps must be at least 1, and cooldown a share above 0")
        # In a lambda, which the scheduler leaves out of checkpoints.
        super().__init__(
            optimizer,
            lambda step: max(0, min(1, (step + 1) / warmup_steps, (1 - step / total_steps) / cooldown)),
        )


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
