"""The picture before as a second input, with which the net also says which tips are new."""

from typing import cast

import torch
from torch import Tensor, nn

from dartlit.models.point.coder import CHANNELS
from dartlit.models.point.net import PointNet

PAIR_LAYERS = ("change.", "newness.", "new_votes.", "changes.")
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
