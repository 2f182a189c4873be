"""The loss of `model=point`: cross-entropy on nearness, and L1 on the votes of the cells that are near."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from dartlit.common.ranges import Weight
from dartlit.models.coder import Coder
from dartlit.models.point.coder import CORNER, LANDMARK_OFFSET, NEARNESS, TIP, TIP_OFFSET
from dartlit.models.point.whole_dart import whole_dart_loss

# Patches hold many times more tips than photos do, which would make a net too ready to see one.
_FALSE_ALARM = 4.0


@dataclass(frozen=True)
class VoteLoss:
    """Each term is a sum over the batch, divided by the nearness in its targets."""

    nearness: Weight = 1.0
    offset: Weight = 1.0
    calibration: Weight = 1.0
    whole_dart: Weight = 0.0

    def __call__(self, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder) -> dict[str, Tensor]:
        raw, wanted = maps[0].float(), targets[0]
        entropy = functional.binary_cross_entropy_with_logits(
            raw[:, NEARNESS], wanted[:, NEARNESS], reduction="none"
        )
        alarms = raw[:, NEARNESS].detach().sigmoid() * (wanted[:, NEARNESS] == 0)
        entropy = entropy * (1 + _FALSE_ALARM * alarms)
        terms = {}
        for name, weight, channels, offset in (
            ("tip", 1.0, slice(TIP, CORNER), TIP_OFFSET),
            ("landmark", self.calibration, slice(CORNER, NEARNESS.stop), LANDMARK_OFFSET),
        ):
            near = wanted[:, channels].sum(dim=1, keepdim=True)
            share = weight / near.sum().clamp(min=len(near))
            terms[f"{name}_nearness"] = self.nearness * share * entropy[:, channels].sum()
            terms[f"{name}_offset"] = (
                self.offset * share * (near * (raw[:, offset] - wanted[:, offset]).abs()).sum()
            )
        if len(maps) > 1:
            terms["whole_dart"] = self.whole_dart * whole_dart_loss(maps[1].float(), targets[1])
        return terms
