"""The optimiser, and the exponential moving average (EMA) of the weights."""

from dataclasses import dataclass
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import nn

from dartlit.common.factory import Factory
from dartlit.common.ranges import Chance, Weight
from dartlit.training.optim.muon import Muon


@dataclass(frozen=True)
class OptimiserOptions:
    name: Literal["muon", "adamw", "adam"]
    lr: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    weight_decay: Weight
    warmup: Chance
    average_decay: Annotated[float, Field(ge=0, lt=1)]


@dataclass(frozen=True)
class Optimisation:
    options: OptimiserOptions
    own: Factory | None = None  # in the place of the one that the options name

    def optimiser(self, net: nn.Module) -> torch.optim.Optimizer:
        name, lr, weight_decay = self.options.name, self.options.lr, self.options.weight_decay
        groups = [
            {"params": [p for p in net.parameters() if p.ndim > 1], "weight_decay": weight_decay},
            {"params": [p for p in net.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        if self.own:
            own: torch.optim.Optimizer = self.own.build([{**group, "lr": lr} for group in groups], lr=lr)
            return own
        if name == "muon":
            return Muon(net, lr, weight_decay)
        return torch.optim.Adam(groups, lr, decoupled_weight_decay=name == "adamw", foreach=True)


@torch.no_grad()
def update_ema(average: nn.Module, net: nn.Module, most_decay: float, step: int) -> None:
    # The decay warms up, or a short run's average would be mostly its random start.
    decay = min(most_decay, step / (step + 20))
    for mean, latest in zip(average.state_dict().values(), net.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(latest, 1 - decay)
