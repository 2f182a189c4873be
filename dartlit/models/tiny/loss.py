"""The loss of a YOLO grid: CIoU, objectness and class."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import complete_box_iou_loss

from dartlit.common.ranges import Chance, Weight
from dartlit.domain.detections import DART
from dartlit.models.boxes import LARGEST_LOG_SIZE
from dartlit.models.tiny.coder import ANCHORS, CLASS, OBJECTNESS, OFFSET, SIZE, VALUES, GridCoder

_STEPS_TO_NEIGHBOURS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]


def _corners(centres: Tensor, sizes: Tensor) -> Tensor:
    return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1)


@dataclass(frozen=True)
class GridLoss:
    """Each term is a sum over the batch, divided by its number of keypoints.

    A net cannot tell on which side of a cell's edge a point lies to a fraction of a pixel, so hard
    targets leave both cells unsure and the dart is missed. A neighbour within `neighbour_reach` cells
    of the point therefore shares it, the more the closer it is, and NMS removes the double.
    """

    box: Weight = 1.0
    objectness: Weight = 1.0
    classes: Weight = 1.0
    # Of a calibration point, against a dart: they are more, and far easier to learn.
    calibration: Weight = 1.0
    neighbour_reach: Chance = 0.0
    # L1 on the centre. CIoU alone is content with a small box anywhere inside the true one.
    centre: Weight = 0.0

    def __call__(
        self, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: GridCoder
    ) -> dict[str, Tensor]:
        heads = [self._head(raw, target, coder) for raw, target in zip(maps, targets, strict=True)]
        box, objectness, classes, centre = torch.stack(heads).mean(dim=0)
        terms = {
            "box": self.box * box,
            "objectness": self.objectness * objectness,
            "class": self.classes * classes,
        }
        return terms | {"centre": self.centre * centre} if self.centre else terms

    def _head(self, raw: Tensor, target: Tensor, coder: GridCoder) -> Tensor:
        grid = raw.shape[-1]
        raw, target = (maps.float().unflatten(1, (ANCHORS, VALUES)).movedim(2, -1) for maps in (raw, target))
        keypoints = target[..., OBJECTNESS].sum().clamp(min=1)
        slots, wanted, share = self._assign(target)
        values = raw[slots]

        sizes = values[:, SIZE].clamp(max=LARGEST_LOG_SIZE).exp() * coder.anchor_cells
        predicted_boxes = _corners(values[:, OFFSET].sigmoid(), sizes)
        box = complete_box_iou_loss(predicted_boxes, _corners(wanted[:, OFFSET], wanted[:, SIZE] * grid))
        centre = (values[:, OFFSET].sigmoid() - wanted[:, OFFSET].clamp(0, 1)).abs().sum(dim=1)
        classes = functional.cross_entropy(values[:, CLASS], wanted[:, CLASS], reduction="none")

        logits = raw[..., OBJECTNESS]
        soft = torch.zeros_like(logits).index_put(slots, share)
        # Weighted by the error, so that thousands of easy empty cells do not drown the rest.
        focus = (logits.sigmoid() - soft).square()
        objectness = focus * functional.binary_cross_entropy_with_logits(logits, soft, reduction="none")
        weight = torch.where(wanted[:, CLASS][:, DART] > 0, 1.0, self.calibration)
        objectness = objectness * torch.ones_like(logits).index_put(slots, weight)
        terms = (box * weight * share, objectness, classes * share, centre * share)
        return torch.stack([term.sum() for term in terms]) / keypoints

    def _assign(self, target: Tensor) -> tuple[tuple[Tensor, ...], Tensor, Tensor]:
        """The slots that answer for a keypoint, their targets, and their shares of it from 0 to 1."""
        own = target[..., OBJECTNESS].nonzero()
        steps = own.new_tensor(_STEPS_TO_NEIGHBOURS).repeat(len(own), 1)
        slots = own.repeat_interleave(len(_STEPS_TO_NEIGHBOURS), dim=0)
        wanted = target[slots.unbind(dim=1)]
        wanted[:, OFFSET] -= steps
        slots[:, 2:] += steps.flip(1)

        beyond = (wanted[:, OFFSET] - wanted[:, OFFSET].clamp(0, 1)).norm(dim=1)
        # Just under 1, so that a slot's own keypoint always outranks a neighbour's.
        share = torch.where(steps.any(dim=1), 0.999 - beyond / max(self.neighbour_reach, 1e-9), 1.0)
        usable = (share > 0) & ((slots[:, 2:] >= 0) & (slots[:, 2:] < target.shape[2])).all(dim=1)
        slots, wanted, share = slots[usable], wanted[usable], share[usable]

        order = torch.arange(len(share), device=share.device)
        outranks = (share[:, None] > share) | ((share[:, None] == share) & (order[:, None] < order))
        keep = ~((slots[:, None] == slots).all(dim=2) & outranks).any(dim=0)
        return slots[keep].unbind(dim=1), wanted[keep], share[keep]
