"""An auxiliary task on rendered scenes: where is each part of a dart, and which way is its tip?

A tip marks four cells and a dart dozens, so the net learns much sooner what a dart is.
The saved model leaves the task out.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dartlit.domain.arrays import Floats
from dartlit.models.point.axes import as_places, cell_centres, distances_to, in_sight, nearness
from dartlit.models.point.net import FeatureNet, heat_map_layer

# The map's channels: nearness to the point, the barrel and the rest, and then the way to the tip, in cells.
# The target has one more, for the cells that are asked the way.
_PARTS, _TO_TIP, _ASKED = slice(0, 3), slice(3, 5), 5
# In cells.
_NEAR, _FAR, _ON_AXIS, _IN_SIGHT = 0.5, 1.3, 1.0, 7.0
_TO_TIP_WEIGHT = 0.5


class WholeDartNet(nn.Module):
    """Gives a second map, from the same features."""

    def __init__(self, points: FeatureNet) -> None:
        super().__init__()
        self.points, self.parts = points, heat_map_layer(points.feature_channels, _TO_TIP.stop, _PARTS)

    def forward(self, images: Tensor) -> list[Tensor]:
        features = self.points.features(images)
        votes, *more = self.points.read_out(features, images)
        return [votes, self.parts(features), *more]


def encode_parts(joints: Floats, grid: int) -> Floats:
    """`joints` is `[N, 4, 2]`, as fractions of the image: a tip, its barrel's two ends, and its tail."""
    target = np.zeros((_ASKED + 1, grid, grid), np.float32)
    darts = as_places(joints, grid)
    darts = darts[in_sight(darts, grid, _FAR)]
    if len(darts):
        distances = distances_to(darts[:, :-1], darts[:, 1:], grid)
        target[_PARTS] = nearness(distances.min(axis=0), _NEAR, _FAR)
        to_tips = darts[:, :1, None] - cell_centres(grid)
        off_axis = np.where(np.abs(to_tips) < _IN_SIGHT, distances[:, :2].min(axis=1), np.inf)
        target[_ASKED] = off_axis.min(axis=0) < _ON_AXIS
        to_tip = np.take_along_axis(to_tips, off_axis.argmin(axis=0)[None], axis=0)[0] * target[_ASKED]
        target[_TO_TIP] = to_tip.real, to_tip.imag
    return target


def whole_dart_loss(raw: Tensor, wanted: Tensor) -> Tensor:
    near, asked = wanted[:, _PARTS], wanted[:, _ASKED, None]
    entropy = functional.binary_cross_entropy_with_logits(raw[:, _PARTS], near, reduction="sum")
    misses = torch.sum(asked * (raw[:, _TO_TIP] - wanted[:, _TO_TIP]).abs())
    parts, way = entropy / near.sum().clamp(min=len(raw)), _TO_TIP_WEIGHT * misses
    return parts + way / asked.sum().clamp(min=len(raw))
