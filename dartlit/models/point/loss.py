"""The loss of `model=point`: cross-entropy on nearness, and the misses of the cells that are near."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from dartlit.common.ranges import Weight
from dartlit.models.coder import Coder
from dartlit.models.point.barrel_coder import PRECISION, TIP_ALONE, BarrelCoder
from dartlit.models.point.coder import CORNER, IGNORED, LANDMARK_OFFSET, NEARNESS, TIP, TIP_OFFSET
from dartlit.models.point.precision import LOG_SHARPNESS, unit_precision
from dartlit.models.point.whole_dart import whole_dart_loss

# Patches hold many times more tips than photos do, which would make a net too ready to see one.
_FALSE_ALARM = 4.0
_PRECISION_WEIGHT = 0.1
# A miss costs more where the net could have known better, and so less along a hidden point (beta-NLL).
_SHARPNESS_POWER = 0.5


@dataclass(frozen=True)
class VoteLoss:
    """Each term is a sum over the batch, divided by the nearness in its targets."""

    nearness: Weight = 1.0
    offset: Weight = 1.0
    calibration: Weight = 1.0
    whole_dart: Weight = 0.0

    def __call__(self, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder) -> dict[str, Tensor]:
        raw, wanted = maps[0].float(), targets[0]
        barrels = isinstance(coder, BarrelCoder)
        if barrels and (wanted[:, TIP_ALONE].any() or (wanted[:, TIP] == IGNORED).any()):
            wanted = _with_own_barrels(raw.detach(), wanted)
        is_taught = wanted[:, NEARNESS] != IGNORED
        wanted = torch.cat([wanted[:, NEARNESS].clamp(min=0), wanted[:, NEARNESS.stop :]], dim=1)
        entropy = functional.binary_cross_entropy_with_logits(
            raw[:, NEARNESS], wanted[:, NEARNESS], reduction="none"
        )
        alarms = raw[:, NEARNESS].detach().sigmoid() * (wanted[:, NEARNESS] == 0)
        entropy = is_taught * entropy * (1 + _FALSE_ALARM * alarms)
        terms = {}
        for name, weight, channels, offset in (
            ("tip", 1.0, slice(TIP, CORNER), TIP_OFFSET),
            ("landmark", self.calibration, slice(CORNER, NEARNESS.stop), LANDMARK_OFFSET),
        ):
            near, misses = wanted[:, channels].sum(dim=1), raw[:, offset] - wanted[:, offset]
            share = weight / near.sum().clamp(min=len(near))
            terms[f"{name}_nearness"] = self.nearness * share * entropy[:, channels].sum()
            if barrels and name == "tip":
                cost = _spreads_missed(misses, raw[:, PRECISION].detach(), _SHARPNESS_POWER)
                terms["tip_precision"] = _PRECISION_WEIGHT * share * (near * _surprise(misses, raw)).sum()
            else:
                cost = misses.abs().sum(dim=1)
            terms[f"{name}_offset"] = self.offset * share * (near * cost).sum()
        if len(maps) > 1:
            terms["whole_dart"] = self.whole_dart * whole_dart_loss(maps[1].float(), targets[1])
        return terms


def _spreads_missed(misses: Tensor, precisions: Tensor, power: float = 1.0) -> Tensor:
    """The Mahalanobis distance, where the sharpness counts to this power."""
    (x, y), (log_sharpness, plus, cross) = misses.unbind(1), precisions.unbind(1)
    xx, xy, yy = unit_precision(plus, cross)
    distances = (xx * x * x + 2 * xy * x * y + yy * y * y).clamp(min=1e-6).sqrt()
    return distances * torch.exp(power * log_sharpness.clamp(max=LOG_SHARPNESS[1]))


def _surprise(misses: Tensor, raw: Tensor) -> Tensor:
    """The negative log likelihood of a Laplace distribution in the plane. It trains the precision alone."""
    bluntness = (LOG_SHARPNESS[1] - raw[:, PRECISION.start]).clamp(min=0)
    # With the root of 3, the precision is the inverse of the distribution's covariance.
    return 3**0.5 * _spreads_missed(misses.detach(), raw[:, PRECISION]) + 2 * bluntness


def _with_own_barrels(raw: Tensor, wanted: Tensor) -> Tensor:
    """A photo's labels do not say where the barrels are, so a cell that votes for such a tip may do so.

    One that votes for an unsure tip is ignored, as that tip is.
    """
    grid = raw.shape[-1]
    steps = torch.arange(grid, device=raw.device)
    cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy"))
    landed = (cells + 0.5 + raw[:, TIP_OFFSET]).long().clamp(0, grid - 1)
    index = (landed[:, 1:] * grid + landed[:, :1]).flatten(2).expand(-1, wanted.shape[1], -1)
    there = wanted.flatten(2).gather(2, index).view_as(wanted)
    own = raw[:, TIP].sigmoid() * there[:, TIP_ALONE]
    adopted = wanted.clone()
    is_ignored = (wanted[:, TIP] == IGNORED) | (wanted[:, TIP] == 0) & (there[:, TIP] == IGNORED)
    adopted[:, TIP] = torch.where(is_ignored, IGNORED, torch.maximum(wanted[:, TIP], own))
    is_barrel = (wanted[:, TIP, None] == 0) & (own[:, None] > 0)
    adopted[:, TIP_OFFSET] = torch.where(
        is_barrel, landed - cells + there[:, TIP_OFFSET], wanted[:, TIP_OFFSET]
    )
    return adopted
