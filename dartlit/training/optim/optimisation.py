"""The optimiser, its schedule, and the exponential moving average (EMA) of the weights."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import nn

from dartlit.common.ranges import Chance, Weight
from dartlit.training.optim.muon import Muon


@dataclass(frozen=True)
class Optimisation:
    name: Literal["muon", "adamw", "adam"]
    lr: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    weight_decay: Weight
    warmup: Chance
    average_decay: Annotated[float, Field(ge=0, lt=1)]

    def optimiser(self, net: nn.Module) -> torch.optim.Optimizer:
        if self.name == "muon":
            return Muon(net, self.lr, self.weight_decay)
        groups = [
            {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": self.weight_decay},
            {"params": [p for p in net.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        return torch.optim.Adam(groups, self.lr, decoupled_weight_decay=self.name == "adamw", foreach=True)

    def lr_factor(self, step: int, steps: int) -> float:
        """Rises linearly over the first `warmup` of the steps, and falls as a cosine over all of them."""
        rise = min(1.0, (step + 1) / max(1.0, self.warmup * steps))
        return rise * (1 + math.cos(math.pi * min(1.0, step / steps))) / 2

    @torch.no_grad()
    def update_ema(self, average: nn.Module, net: nn.Module, step: int) -> None:
        # The decay warms up, or a short run's average would be mostly its random start.
        decay = min(self.average_decay, step / (step + 20))
        for mean, latest in zip(average.state_dict().values(), net.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(latest, 1 - decay)
