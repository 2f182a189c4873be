"""A small net for points. It sees only what is near a cell, so it trains on patches and runs on a photo."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from dartlit.models.layers import conv_block, output_layer, upsample_block
from dartlit.models.point.coder import CHANNELS, NEARNESS
from dartlit.models.timm_backbone import TimmBackbone

# Nearly every cell is near nothing.
_EMPTY_CELL_LOGIT = -4.5
FAR_LAYERS = "far."


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        refined: Tensor = super().forward(features)  # type: ignore[no-untyped-call]
        return features + refined


def _far_context(channels: int) -> nn.Module:
    """A stage at twice the stride. It adds nothing at first, so the weights of a net without it suit."""
    wide = 8 * round(channels * 5 / 3 / 8)
    back = upsample_block(wide, channels)
    nn.init.zeros_(back.get_parameter("0.1.weight"))
    return Residual(
        conv_block(channels, wide, stride=2),
        Residual(conv_block(wide, wide)),
        Residual(conv_block(wide, wide)),
        back,
    )


def heat_map_layer(inputs: int, outputs: int, nearness: slice) -> nn.Conv2d:
    bias = torch.zeros(outputs)
    bias[nearness] = _EMPTY_CELL_LOGIT
    return output_layer(inputs, bias)


class FeatureNet(nn.Module, ABC):
    """Reads its maps out of one map of features, to which training can add heads of its own."""

    feature_channels: int

    @abstractmethod
    def features(self, images: Tensor) -> Tensor: ...

    @abstractmethod
    def read_out(self, features: Tensor, images: Tensor) -> list[Tensor]: ...

    def forward(self, images: Tensor) -> list[Tensor]:
        return self.read_out(self.features(images), images)


class PointNet(FeatureNet):
    """RGB in 0..1, `[B, 3, S, S]`, to one raw map `[B, 8, S / 8, S / 8]`."""

    def __init__(self, width: float, far_context: bool) -> None:
        super().__init__()
        # Multiples of 8 fill a CPU's vectors.
        at_2, at_4, at_8, at_16 = (8 * max(1, round(width * channels / 8)) for channels in (16, 32, 48, 96))
        self._build_trunk(at_2, at_4, at_8, at_16)
        self.feature_channels = 2 * at_8
        output = heat_map_layer(self.feature_channels, CHANNELS, NEARNESS)
        self.head = nn.Sequential(conv_block(at_8, at_8), conv_block(at_8, 2 * at_8, kernel=1), output)
        self.far = _far_context(at_16) if far_context else nn.Identity()

    def _build_trunk(self, at_2: int, at_4: int, at_8: int, at_16: int) -> None:
        self.fine = nn.Sequential(
            conv_block(3, at_2, stride=2),
            conv_block(at_2, at_4, stride=2),
            conv_block(at_4, at_4),
            conv_block(at_4, at_8, stride=2),
            Residual(conv_block(at_8, at_8)),
        )
        self.context = nn.Sequential(
            conv_block(at_8, at_16, stride=2),
            Residual(conv_block(at_16, at_16)),
            Residual(conv_block(at_16, at_16)),
            upsample_block(at_16, at_8),
        )

    def _fine(self, images: Tensor) -> Tensor:
        fine: Tensor = self.fine(images)
        return fine

    def _trunk(self, images: Tensor) -> Tensor:
        fine = self._fine(images)
        context: Tensor = self.context[-1](self.far(self.context[:-1](fine)))
        return fine + context

    def features(self, images: Tensor) -> Tensor:
        features: Tensor = self.head[1](self.head[0](self._trunk(images)))
        return features

    def read_out(self, features: Tensor, images: Tensor) -> list[Tensor]:
        return [self.head[-1](features)]


class TimmPointNet(PointNet):
    def __init__(self, width: float, far_context: bool, backbone: str) -> None:
        self._backbone_name = backbone
        super().__init__(width, far_context)

    def _build_trunk(self, at_2: int, at_4: int, at_8: int, at_16: int) -> None:
        self.backbone = TimmBackbone(self._backbone_name, {8: at_8, 16: at_16})
        self.context = upsample_block(at_16, at_8)

    def _trunk(self, images: Tensor) -> Tensor:
        fine, coarse = self.backbone(images)
        features: Tensor = fine + self.context(self.far(coarse))
        return features
