"""What `model=point` is taught beside its votes: the parts of each dart, and what a pair says has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from dartlit.data.sample import DartState, Sample
from dartlit.domain.arrays import Floats
from dartlit.models.coder import Coder
from dartlit.models.point.barrel_coder import COVERED, WENT
from dartlit.models.point.coder import IGNORED, VoteCoder
from dartlit.models.point.net import FeatureNet
from dartlit.models.point.whole_dart import WholeDartNet, encode_parts
from dartlit.models.task import Loss, Task

# Beside the loss on all darts. A pair's other maps share most of what they need with that one.
_NEW_WEIGHT, _WENT_WEIGHT, _COVERED_WEIGHT = 0.5, 0.3, 2.0


@dataclass(frozen=True)
class PointTask(Task):
    """The maps are the votes, the darts' parts with `whole_darts`, and then those of a pair."""

    ignores_unsure = True

    whole_darts: bool
    pairs: bool

    def encode(self, coder: Coder, sample: Sample) -> list[Floats]:
        coder, darts = cast(VoteCoder, coder), sample.darts.present
        of_all = coder.encode_darts(darts, sample.calibration)
        parts = [encode_parts(darts.joints, coder.grid)] if self.whole_darts else []
        of_pair = coder.encode_pair(sample, of_all) if self.pairs else []
        if len(unsure := sample.darts.that(DartState.UNSURE)):
            for target in (of_all, *of_pair):
                coder.ignore(target, unsure.tips)
        return [of_all, *parts, *of_pair]

    def loss(self, loss: Loss) -> Loss:
        return partial(_with_pair_terms, loss) if self.pairs else loss

    def wrap(self, net: nn.Module) -> nn.Module:
        return WholeDartNet(net) if self.whole_darts and isinstance(net, FeatureNet) else net

    def unwrap(self, net: nn.Module) -> nn.Module:
        return net.points if isinstance(net, WholeDartNet) else net


def _with_pair_terms(
    loss: Loss, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder
) -> dict[str, Tensor]:
    first = -len(coder.pair_outputs)
    (new, *changes), (wanted_new, *wanted_changes) = maps[first:], targets[first:]
    terms = loss(maps[:first], targets[:first], coder)
    terms |= {f"new_{name}": _NEW_WEIGHT * term for name, term in loss([new], [wanted_new], coder).items()}
    for raw, wanted in zip(changes, wanted_changes, strict=True):
        is_taught, chances = wanted != IGNORED, wanted.clamp(min=0)
        entropy = is_taught * functional.binary_cross_entropy_with_logits(
            raw.float(), chances, reduction="none"
        )
        went = torch.sum(entropy[:, WENT]) / chances[:, WENT].sum().clamp(min=2 * len(raw))
        terms |= {"went": _WENT_WEIGHT * went, "covered": _COVERED_WEIGHT * entropy[:, COVERED].mean()}
    return terms
