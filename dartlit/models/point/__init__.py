"""`model=point`: heat maps with Hough voting, and a board fitted to its landmarks by RANSAC."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from dartlit.data.datasets.source import Images
from dartlit.domain.arrays import Floats
from dartlit.media.input_form import InputForm
from dartlit.models.family import BackboneFamily
from dartlit.models.point.barrel_coder import BarrelCoder
from dartlit.models.point.board_fit import roll_of
from dartlit.models.point.coder import STRIDE, VoteCoder

if TYPE_CHECKING:
    from torch import Tensor, nn

    from dartlit.models.task import Loss, Task


class Point(BackboneFamily):
    patch_stride = STRIDE
    net_keys = (*BackboneFamily.net_keys, "far_context", "design")

    name: str = "point"
    # The angle on the board that is up in the image. Training fills it in from the labels.
    roll_degrees: float | None = None
    # Test-time augmentation.
    second_look: bool = False
    # Whether the net also takes the picture before.
    before: bool = Field(default=False, exclude_if=lambda before: not before)
    # A further stage, with which a cell sees about 370 px and not 170.
    far_context: bool = Field(default=False, exclude_if=lambda far: not far)
    # Whose cells vote: those at a tip in a small net, or those along a dart's front in a deeper one.
    design: Literal["tips", "barrels"] = Field(default="tips", exclude_if=lambda design: design == "tips")

    @model_validator(mode="after")
    def _own_backbone_for_pairs(self) -> Self:
        if self.before and self.backbone:
            raise ValueError("a timm backbone takes one picture: add model.before=false")
        if self.design == "barrels" and self.backbone:
            raise ValueError("a timm backbone needs model.design=tips")
        return self

    def build_net(self) -> "nn.Module":
        from dartlit.models.point.deep_net import DeepPointNet
        from dartlit.models.point.net import PointNet, TimmPointNet
        from dartlit.models.point.pair import PairNet

        if self.design == "barrels":
            return DeepPointNet(self.width, self.before)
        if self.backbone:
            return TimmPointNet(self.width, self.far_context, self.backbone)
        return (PairNet if self.before else PointNet)(self.width, self.far_context)

    def input_form(self, input_size: int) -> InputForm:
        return super().input_form(input_size).model_copy(update={"before": self.before})

    def adopt(self, net: "nn.Module", weights: dict[str, "Tensor"], settings: Mapping[str, object]) -> None:
        """Either of the two may lack the layers for the picture before, and the other the far context."""
        from dartlit.models.point.net import FAR_LAYERS
        from dartlit.models.point.pair import PAIR_LAYERS

        optional = (*PAIR_LAYERS, FAR_LAYERS)
        own = {key: weight for key, weight in net.state_dict().items() if key.startswith(optional)}
        net.load_state_dict(
            own | {key: weights[key] for key in weights if key in own or not key.startswith(PAIR_LAYERS)}
        )

    def coder(self, input_size: int) -> VoteCoder:
        kind = BarrelCoder if self.design == "barrels" else VoteCoder
        return kind(input_size, self.box_size, self.roll_degrees or 0.0, self.second_look)

    def fitted_to(self, boards: Sequence[Floats]) -> Self:
        if self.roll_degrees is not None:
            return self
        mean = np.exp(1j * np.radians([roll_of(points) for points in boards])).mean()
        return self.model_copy(update={"roll_degrees": round(float(np.angle(mean, deg=True)), 1)})

    def degrees_off(self, calibration: Floats) -> float:
        return (roll_of(calibration) - (self.roll_degrees or 0) + 180) % 360 - 180

    def task(self, loss: "Loss", images: Images, pasted: bool) -> "Task":
        from dartlit.data.datasets.rendered import LifelikeImages
        from dartlit.models.point.task import PointTask

        # Only lifelike scenes say where the rest of each dart is.
        has_joints = isinstance(images, LifelikeImages) and not pasted
        return PointTask(whole_darts=has_joints and bool(getattr(loss, "whole_dart", 0)), pairs=self.before)
