"""YOLOv4-tiny, with its stride-16 head alone or with both."""

import torch
from torch import Tensor, nn

from dartlit.models.backbone import base_channels, build_backbone
from dartlit.models.layers import conv_block, output_layer, upsample_block
from dartlit.models.tiny.coder import ANCHORS, OBJECTNESS, VALUES

# Nearly every cell is empty: starting there spares the first steps a huge objectness loss.
_EMPTY_CELL_LOGIT = -6.0


def _head(inputs: int, hidden: int) -> nn.Sequential:
    bias = torch.zeros(ANCHORS, VALUES)
    bias[:, OBJECTNESS] = _EMPTY_CELL_LOGIT
    output = output_layer(hidden, bias.flatten())
    return nn.Sequential(conv_block(inputs, hidden), output)


class TinyYolo(nn.Module):
    """RGB in 0..1, `[B, 3, S, S]`, to one raw map `[B, 30, S / stride, S / stride]` a head."""

    def __init__(self, width: float, heads: int, backbone: str | None = None) -> None:
        super().__init__()
        base = base_channels(width)
        self.backbone = build_backbone(base, backbone, finest=16)
        self.upsample = upsample_block(8 * base, 4 * base)
        self.fine_head = _head(12 * base, 8 * base)
        self.coarse_head = _head(8 * base, 16 * base) if heads == 2 else None

    def forward(self, images: Tensor) -> list[Tensor]:
        *_, fine, coarse = self.backbone(images)
        maps = [self.fine_head(torch.cat([self.upsample(coarse), fine], dim=1))]
        if self.coarse_head is not None:
            maps.append(self.coarse_head(coarse))
        return maps
