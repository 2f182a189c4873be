"""YOLOv4-tiny's CSP backbone, with a width setting."""

import torch
from torch import Tensor, nn

from dartlit.models.layers import conv_block
from dartlit.models.timm_backbone import TimmBackbone


class CspBlock(nn.Module):
    """Refines half of the channels and passes all of them on, which doubles the count."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.split = channels // 2
        self.entry = conv_block(channels, channels)
        self.first = conv_block(self.split, self.split)
        self.second = conv_block(self.split, self.split)
        self.merge = conv_block(channels, channels, kernel=1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the block's output, and its refined part for a skip connection."""
        whole = self.entry(features)
        first = self.first(whole[:, self.split :])
        refined = self.merge(torch.cat([self.second(first), first], dim=1))
        return torch.cat([whole, refined], dim=1), refined


def base_channels(width: float) -> int:
    return 2 * max(1, round(16 * width))


def build_backbone(base: int, timm_name: str | None, finest: int) -> nn.Module:
    """Its features end with those from the stride `finest` to 32, as wide as `CspBackbone` has them."""
    channels = {stride: factor * base for stride, factor in ((8, 4), (16, 8), (32, 8)) if stride >= finest}
    return TimmBackbone(timm_name, channels) if timm_name else CspBackbone(base)


class CspBackbone(nn.Module):
    def __init__(self, base: int) -> None:
        super().__init__()
        # Fewer than 16 channels do not fill a CPU's vectors, and run no faster.
        first = min(max(base, 16), 2 * base)
        self.stem = nn.Sequential(conv_block(3, first, stride=2), conv_block(first, 2 * base, stride=2))
        self.stages = nn.ModuleList(CspBlock(base * factor) for factor in (2, 4, 8))
        self.pool = nn.MaxPool2d(2)
        self.neck = nn.Sequential(conv_block(16 * base, 16 * base), conv_block(16 * base, 8 * base, kernel=1))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Features at strides 8, 16 and 32, with 4, 8 and 8 times `base` channels."""
        features, skips = self.stem(images), []
        for stage in self.stages:
            features, refined = stage(features)
            features = self.pool(features)
            skips.append(refined)
        return skips[1], skips[2], self.neck(features)
