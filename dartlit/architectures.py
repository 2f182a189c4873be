"""The kinds of net, each with the coder that goes with it. These need no torch."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from dartlit.coders.grid import GridCoder
from dartlit.coders.priors import PriorCoder
from dartlit.coders.votes import VoteCoder


class _Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: float = Field(default=1.0, gt=0, le=4)
    box_size: float = Field(default=0.025, gt=0, lt=1)


class TinyArchitecture(_Architecture):
    name: Literal["tiny"] = "tiny"
    heads: Literal[1, 2] = 1
    edge_margin: float = Field(default=0.0, ge=0, lt=0.5)

    @property
    def strides(self) -> tuple[int, ...]:
        return (16, 32)[: self.heads]

    def coder(self, input_size: int) -> GridCoder:
        return GridCoder(input_size, self.strides, self.box_size, self.edge_margin)


class SsdArchitecture(_Architecture):
    name: Literal["ssd"] = "ssd"
    match_iou: float = Field(default=0.35, gt=0, le=1)

    def coder(self, input_size: int) -> PriorCoder:
        return PriorCoder(input_size, self.box_size, self.match_iou)


class PointArchitecture(_Architecture):
    name: Literal["point"] = "point"
    # The angle on the board that is up in the image. Training fills it in from the labels.
    roll_degrees: float | None = None
    second_look: bool = False

    def coder(self, input_size: int) -> VoteCoder:
        return VoteCoder(input_size, self.box_size, self.roll_degrees or 0.0)


Architecture: TypeAlias = Annotated[
    TinyArchitecture | SsdArchitecture | PointArchitecture, Field(discriminator="name")
]
