"""SSD's loss: smooth L1 on the boxes, and softmax on the matched priors and the hardest of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch
from pydantic import PositiveInt
from torch import Tensor
from torch.nn import functional

from dartlit.common.ranges import Weight
from dartlit.domain.detections import DART
from dartlit.models.coder import Coder
from dartlit.models.ssd.coder import PriorCoder


@dataclass(frozen=True)
class PriorLoss:
    """Each term is a sum over the batch, divided by its number of matched priors."""

    box: Weight = 1.0
    classes: Weight = 1.0
    calibration: Weight = 1.0
    negatives_per_match: PositiveInt = 3

    def __call__(self, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder) -> dict[str, Tensor]:
        (locations, logits), (wanted, labels) = (raw.float() for raw in maps), targets
        priors = cast(PriorCoder, coder)
        background, dart = priors.background_id, int(priors.class_labels[DART])
        matched = labels != background
        matches = int(matched.sum())
        weight = torch.where(labels[matched] == dart, 1.0, self.calibration)
        box = functional.smooth_l1_loss(locations[matched], wanted[matched], reduction="none", beta=0.2)
        with torch.no_grad():
            hardness = (logits.logsumexp(dim=2) - logits[..., background]).masked_fill(matched, -1).flatten()
            # Mined over the whole batch, so that an image with nothing in it teaches too.
            hardest = hardness.topk(
                min(self.negatives_per_match * max(matches, 1), labels.numel() - matches)
            ).indices
        negatives = functional.cross_entropy(
            logits.flatten(0, 1)[hardest], labels.flatten()[hardest], reduction="sum"
        )
        positives = functional.cross_entropy(logits[matched], labels[matched], reduction="none")
        return {
            "box": self.box * (box.sum(dim=1) * weight).sum() / max(matches, 1),
            "class": self.classes * ((positives * weight).sum() + negatives) / max(matches, 1),
        }
