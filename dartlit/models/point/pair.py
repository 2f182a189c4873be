"""The picture before as a second input, with which the net also says which tips are new."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.lifelike.pairs import draw_sample
from dartlit.domain.arrays import Pixels
from dartlit.domain.detections import DART, NEW_DART, Keypoints
from dartlit.models.coder import Coder
from dartlit.models.point.coder import CHANNELS
from dartlit.models.point.net import PointNet
from dartlit.models.task import Loss, ReadSample, Task

PAIR_LAYERS = ("change.", "newness.")
# A dark dart on black changes a pixel by a twentieth of its range.
_GAIN = 6.0


class PairNet(PointNet):
    """Takes three channels, or six. Its own layers start at zero, so a `PointNet`'s weights suit it."""

    def __init__(self, width: float, far_context: bool) -> None:
        super().__init__(width, far_context)
        first, second = (cast(nn.Sequential, block)[0].out_channels for block in self.fine[:2])
        last = nn.Conv2d(cast(int, first), cast(int, second), 3, 2, padding=1, bias=False)
        # With no bias or norm, no change adds nothing, just as a single photo does.
        self.change = nn.Sequential(
            nn.Conv2d(3, last.in_channels, 3, 2, padding=1, bias=False), nn.ReLU(), last
        )
        self.newness = nn.Conv2d(self.feature_channels, CHANNELS, 1)
        for weight in (last.weight, *self.newness.parameters()):
            nn.init.zeros_(weight)

    def _fine(self, images: Tensor) -> Tensor:
        if images.shape[1] == 3:
            return super()._fine(images)
        after, before = images[:, :3], images[:, 3:]
        fine: Tensor = self.fine[2:](self.fine[:2](after) + self.change(torch.tanh(_GAIN * (after - before))))
        return fine

    def read_out(self, features: Tensor, images: Tensor) -> list[Tensor]:
        """A pair gives two maps: that of all darts, and that of the new ones."""
        (every,) = super().read_out(features, images)
        if images.shape[1] == 3:
            return [every]
        return [every, every + self.newness(features)]


class ScenePairs(Task):
    """Draws lifelike scenes as pairs. Photos become pairs by pasting."""

    def __init__(self, images: LifelikeImages) -> None:
        self._images = images

    def reader(self, read: ReadSample) -> ReadSample:
        return self._read

    def _read(self, row: Row, size: int, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
        return draw_sample(self._images.scene(row, size), row, True, rng)


class PairTask(Task):
    """Adds the map of the new darts, last, to another task."""

    def __init__(self, inner: Task) -> None:
        self._inner = inner

    def reader(self, read: ReadSample) -> ReadSample:
        return self._inner.reader(read)

    def encode(self, coder: Coder, keypoints: Keypoints) -> list[NDArray[Any]]:
        xy, classes = keypoints
        every = Keypoints(xy[classes != NEW_DART], classes[classes != NEW_DART])
        new = Keypoints(xy[classes != DART], classes[classes != DART].clip(DART))
        return [*self._inner.encode(coder, every), *coder.encode(new)]

    def loss(self, loss: Loss) -> Loss:
        return partial(_with_new_darts, self._inner.loss(loss), loss)

    def wrap(self, net: nn.Module) -> nn.Module:
        return self._inner.wrap(net)

    def unwrap(self, net: nn.Module) -> nn.Module:
        return self._inner.unwrap(net)


def _with_new_darts(
    of_all: Loss, of_new: Loss, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder
) -> dict[str, Tensor]:
    new = of_new(maps[-1:], targets[-1:], coder)
    return of_all(maps[:-1], targets[:-1], coder) | {f"new_{name}": term for name, term in new.items()}
