"""An auxiliary task on rendered scenes: where is each part of a dart, and which way is its tip?

A tip marks four cells and a dart dozens, so the net learns much sooner what a dart is.
The saved model leaves the task out.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.lifelike.dart import JOINTS
from dartlit.data.synthetic.lifelike.pairs import draw_sample
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import CLASSES, Keypoints
from dartlit.models.coder import Coder
from dartlit.models.point.net import PointNet, heat_map_layer
from dartlit.models.task import ReadSample, Task

# The map's channels: nearness to the point, the barrel and the rest, and then the way to the tip, in cells.
# The target has one more, for the cells that are asked the way.
_PARTS, _TO_TIP, _ASKED = slice(0, 3), slice(3, 5), 5
# In cells.
_NEAR, _FAR, _ON_AXIS, _IN_SIGHT = 0.5, 1.3, 1.0, 7.0
_TO_TIP_WEIGHT = 0.5
# The darts' joints go through augmentation as keypoints of this class.
_JOINT = CLASSES


class WholeDartTask(Task):
    def __init__(self, images: LifelikeImages, pairs: bool) -> None:
        self._images, self._pairs = images, pairs

    def reader(self, read: ReadSample) -> ReadSample:
        return self._read

    def _read(self, row: Row, size: int, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
        scene = self._images.scene(row, size)
        (image, (xy, classes)), joints = (
            draw_sample(scene, row, self._pairs, rng),
            scene.joints.reshape(-1, 2),
        )
        return image, Keypoints(np.vstack([xy, joints]), np.append(classes, np.full(len(joints), _JOINT)))

    def encode(self, coder: Coder, keypoints: Keypoints) -> list[Floats]:
        xy, classes = keypoints
        (points,) = coder.encode(Keypoints(xy[classes != _JOINT], classes[classes != _JOINT]))
        return [points, encode_darts(xy[classes == _JOINT].reshape(-1, JOINTS, 2), points.shape[-1])]

    def wrap(self, net: nn.Module) -> nn.Module:
        return WholeDartNet(net) if isinstance(net, PointNet) else net

    def unwrap(self, net: nn.Module) -> nn.Module:
        return net.points if isinstance(net, WholeDartNet) else net


class WholeDartNet(nn.Module):
    """Gives a second map, from the same features."""

    def __init__(self, points: PointNet) -> None:
        super().__init__()
        self.points, self.parts = points, heat_map_layer(points.feature_channels, _TO_TIP.stop, _PARTS)

    def forward(self, images: Tensor) -> list[Tensor]:
        features = self.points.features(images)
        votes, *more = self.points.read_out(features, images)
        return [votes, self.parts(features), *more]


def encode_darts(joints: Floats, grid: int) -> Floats:
    """`joints` is `[N, 4, 2]`, as fractions of the image: a tip, its barrel's two ends, and its tail."""
    target = np.zeros((_ASKED + 1, grid, grid), np.float32)
    nearest = np.full((grid, grid), _ON_AXIS)
    cells = np.arange(grid) + 0.5 + 1j * (np.arange(grid)[:, None] + 0.5)
    for dart in joints * grid:
        low, high = np.clip([dart.min(axis=0) - _FAR, dart.max(axis=0) + _FAR + 1], 0, grid).astype(int)
        window = np.s_[..., low[1] : high[1], low[0] : high[0]]
        ends = (dart @ [1, 1j])[:, None, None]
        from_start, spans = cells[window] - ends[:-1], np.diff(ends, axis=0)
        along = ((from_start * spans.conj()).real / (np.abs(spans) ** 2 + 1e-9)).clip(0, 1)
        distances = np.abs(from_start - along * spans)
        view = target[window]
        view[_PARTS] = np.maximum(view[_PARTS], ((_FAR - distances) / (_FAR - _NEAR)).clip(0, 1))
        to_tip, off_axis = -from_start[0], distances[:2].min(axis=0)
        asked = (off_axis < nearest[window]) & (np.abs(to_tip) < _IN_SIGHT)
        nearest[window][asked] = off_axis[asked]
        view[_TO_TIP, asked], view[_ASKED, asked] = (to_tip.real[asked], to_tip.imag[asked]), 1
    return target


def whole_dart_loss(raw: Tensor, wanted: Tensor) -> Tensor:
    near, asked = wanted[:, _PARTS], wanted[:, _ASKED, None]
    entropy = functional.binary_cross_entropy_with_logits(raw[:, _PARTS], near, reduction="sum")
    misses = torch.sum(asked * (raw[:, _TO_TIP] - wanted[:, _TO_TIP]).abs())
    parts, way = entropy / near.sum().clamp(min=len(raw)), _TO_TIP_WEIGHT * misses
    return parts + way / asked.sum().clamp(min=len(raw))
