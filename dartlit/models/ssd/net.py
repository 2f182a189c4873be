"""SSD on the same backbone: a location and class map at each of three scales."""

import torch
from torch import Tensor, nn

from dartlit.models.backbone import base_channels, build_backbone
from dartlit.models.layers import conv_block, output_layer, upsample_block
from dartlit.models.ssd.coder import LABELS

# Nearly every prior is background: starting there keeps the first hard negatives from being all of them.
_BACKGROUND_LOGIT = 6.0


class SsdNet(nn.Module):
    """RGB in 0..1 to locations `[B, N, 4]` and class logits `[B, N, 6]`, for one prior a cell.

    Context flows down to the finer scales: close up, all twenty wires' ends look alike.
    """

    def __init__(self, width: float, backbone: str | None = None, background_id: int = 0) -> None:
        super().__init__()
        base = base_channels(width)
        self.backbone = build_backbone(base, backbone, finest=8)
        self.to_16, self.mix_16 = upsample_block(8 * base, 4 * base), conv_block(12 * base, 8 * base)
        self.to_8, self.mix_8 = upsample_block(8 * base, 4 * base), conv_block(8 * base, 4 * base)
        class_bias = torch.zeros(LABELS)
        class_bias[background_id] = _BACKGROUND_LOGIT
        self.locate = nn.ModuleList(output_layer(factor * base, torch.zeros(4)) for factor in (4, 8, 8))
        self.classify = nn.ModuleList(output_layer(factor * base, class_bias) for factor in (4, 8, 8))

    def forward(self, images: Tensor) -> list[Tensor]:
        at_8, at_16, at_32 = self.backbone(images)
        at_16 = self.mix_16(torch.cat([self.to_16(at_32), at_16], dim=1))
        at_8 = self.mix_8(torch.cat([self.to_8(at_16), at_8], dim=1))
        joined = []
        for predictors in (self.locate, self.classify):
            maps = [predict(scale) for predict, scale in zip(predictors, (at_8, at_16, at_32), strict=True)]
            joined.append(torch.cat([scale.flatten(2).transpose(1, 2) for scale in maps], dim=1))
        return joined
