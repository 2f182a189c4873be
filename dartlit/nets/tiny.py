"""YOLOv4-tiny, with a width setting and a choice of heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dartlit.coders.grid import ANCHORS, OBJECTNESS, VALUES

# Nearly every cell is empty: starting there spares the first steps a huge objectness loss.
_EMPTY_CELL_LOGIT = -6.0


def conv_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.LeakyReLU(0.1, inplace=True),
    )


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


def _head(inputs: int, hidden: int) -> nn.Sequential:
    output = nn.Conv2d(hidden, ANCHORS * VALUES, 1)
    bias = torch.zeros(ANCHORS, VALUES)
    bias[:, OBJECTNESS] = _EMPTY_CELL_LOGIT
    output.bias = nn.Parameter(bias.flatten())
    nn.init.normal_(output.weight, std=0.01)
    return nn.Sequential(conv_block(inputs, hidden), output)


class TinyYolo(nn.Module):
    """RGB in 0..1, `[B, 3, S, S]`, to one raw map `[B, 30, S / stride, S / stride]` a head."""

    def __init__(self, width: float, strides: Sequence[int]) -> None:
        super().__init__()
        base = 2 * max(1, round(16 * width))
        self.stem = nn.Sequential(conv_block(3, base, stride=2), conv_block(base, 2 * base, stride=2))
        self.stages = nn.ModuleList(CspBlock(base * factor) for factor in (2, 4, 8))
        self.pool = nn.MaxPool2d(2)
        self.neck = nn.Sequential(conv_block(16 * base, 16 * base), conv_block(16 * base, 8 * base, kernel=1))
        self.upsample = nn.Sequential(conv_block(8 * base, 4 * base, kernel=1), nn.Upsample(scale_factor=2))
        self.fine_head = _head(12 * base, 8 * base)
        self.coarse_head = _head(8 * base, 16 * base) if 32 in strides else None

    def forward(self, images: Tensor) -> list[Tensor]:
        features = self.stem(images)
        for stage in self.stages:
            features, skip = stage(features)
            features = self.pool(features)
        coarse = self.neck(features)
        maps = [self.fine_head(torch.cat([self.upsample(coarse), skip], dim=1))]
        if self.coarse_head is not None:
            maps.append(self.coarse_head(coarse))
        return maps
