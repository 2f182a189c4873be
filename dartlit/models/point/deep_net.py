"""A deeper net than `PointNet`, with votes from the barrels, and with what a pair says has changed."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dartlit.models.layers import norm_and_activation
from dartlit.models.point.barrel_coder import PRECISION
from dartlit.models.point.coder import NEARNESS
from dartlit.models.point.net import FeatureNet, Residual, heat_map_layer
from dartlit.models.symmetry import (
    ALONG_AXES,
    DIAGONAL,
    NO_DIRECTION,
    RGB,
    Groups,
    SymmetricConv2d,
    groups_of_eight,
)

# Colours, and edges in eight directions.
_STEM = (*[NO_DIRECTION] * 8, ALONG_AXES, DIAGONAL)
# In the log of a picture, a change of light adds a smooth offset, and a dark dart on black stands out.
_BLACK = 0.06
# A new dart changes a picture far less than the board's own pattern does.
_CHANGE_GAIN = 2.0


class DeepPointNet(FeatureNet):
    """RGB in 0..1, `[B, 3, S, S]`, to one raw map `[B, 11, S / 8, S / 8]`.

    With `before`, and that picture in three more channels, the map of the new darts and the changes follow.
    """

    def __init__(self, width: float, before: bool) -> None:
        super().__init__()
        channels = [16 * max(1, round(width * units)) for units in (2, 4, 8, 12)]
        at_4, at_8, at_16, at_32 = map(groups_of_eight, channels)
        self.stem = SymmetricConv2d(RGB, _STEM, kernel=4, stride=2)
        self.down_to_8 = nn.Sequential(
            *norm_and_activation(self.stem.out_channels),
            _stage(_STEM, at_4, 1, kernel=4),
            _stage(at_4, at_8, 1),
        )
        self.down_to_16, self.down_to_32 = _stage(at_8, at_16, 2), _stage(at_16, at_32, 2)
        self.up_to_16 = nn.Sequential(_block(at_32, at_16, 1), nn.Upsample(scale_factor=2))
        self.up_to_8 = nn.Sequential(_refine(at_16), _block(at_16, at_8, 1), nn.Upsample(scale_factor=2))
        self.neck = nn.Sequential(_refine(at_8), _block(at_8, 2 * at_8, 1))
        # The heads are not symmetric, so they can learn that most darts hang the same way.
        self.feature_channels = 2 * channels[1]
        self.votes = heat_map_layer(self.feature_channels, PRECISION.stop, NEARNESS)
        if before:
            # With no bias, no change adds nothing, just as a single photo does.
            self.change = SymmetricConv2d(RGB, _STEM, kernel=4, stride=2)
            self.new_votes = heat_map_layer(self.feature_channels, PRECISION.stop, NEARNESS)
            self.changes = heat_map_layer(self.feature_channels, 2, slice(None))

    def features(self, images: Tensor) -> Tensor:
        at_8 = self.down_to_8(self._stem((images + _BLACK).log_().add_(1)))
        at_16 = self.down_to_16(at_8)
        at_16 = at_16 + self.up_to_16(self.down_to_32(at_16))
        features: Tensor = self.neck(at_8 + self.up_to_8(at_16))
        return features

    def _stem(self, logs: Tensor) -> Tensor:
        """The convolutions of the picture and of its change, folded into one, which costs far less."""
        weight = self.stem.tied_weight()
        if logs.shape[1] > 3:
            change = _CHANGE_GAIN * self.change.tied_weight()
            weight = torch.cat([weight + change, -change], dim=1)
        return functional.conv2d(logs, weight, stride=2, padding=1)

    def read_out(self, features: Tensor, images: Tensor) -> list[Tensor]:
        heads = [self.votes] if images.shape[1] == 3 else [self.votes, self.new_votes, self.changes]
        return [head(features) for head in heads]


def _block(inputs: Groups, outputs: Groups, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = SymmetricConv2d(inputs, outputs, kernel, stride)
    return nn.Sequential(convolution, *norm_and_activation(convolution.out_channels))


def _refine(groups: Groups) -> nn.Module:
    return Residual(_block(groups, groups, 3))


def _stage(inputs: Groups, outputs: Groups, blocks: int, kernel: int = 2) -> nn.Sequential:
    return nn.Sequential(
        _block(inputs, outputs, kernel, stride=2), *(_refine(outputs) for _ in range(blocks))
    )
