"""`model=point`: heat maps with Hough voting, and a board fitted to its landmarks by RANSAC."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from dartlit.data.datasets.source import Images
from dartlit.domain.arrays import Floats
from dartlit.models.family import BackboneFamily
from dartlit.models.point.board_fit import roll_of
from dartlit.models.point.coder import STRIDE, VoteCoder
from dartlit.models.point.tta import TtaVoteCoder

if TYPE_CHECKING:
    from torch import nn

    from dartlit.models.task import Loss, Task


class Point(BackboneFamily):
    patch_stride = STRIDE

    name: str = "point"
    # The angle on the board that is up in the image. Training fills it in from the labels.
    roll_degrees: float | None = None
    # Test-time augmentation.
    second_look: bool = False

    def build_net(self) -> "nn.Module":
        from dartlit.models.point.net import PointNet, TimmPointNet

        return TimmPointNet(self.width, self.backbone) if self.backbone else PointNet(self.width)

    def coder(self, input_size: int) -> VoteCoder:
        kind = TtaVoteCoder if self.second_look else VoteCoder
        return kind(input_size, self.box_size, self.roll_degrees or 0.0)

    def fitted_to(self, boards: Sequence[Floats]) -> Self:
        if self.roll_degrees is not None:
            return self
        mean = np.exp(1j * np.radians([roll_of(points) for points in boards])).mean()
        return self.model_copy(update={"roll_degrees": round(float(np.angle(mean, deg=True)), 1)})

    def task(self, loss: "Loss", images: Images, pasted: bool) -> "Task":
        from dartlit.data.datasets.rendered import LifelikeImages
        from dartlit.models.point.whole_dart import WholeDartTask

        # Only lifelike scenes say where the rest of each dart is.
        if getattr(loss, "whole_dart", 0) and isinstance(images, LifelikeImages) and not pasted:
            return WholeDartTask(images)
        return super().task(loss, images, pasted)
