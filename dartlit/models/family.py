"""All that the rest of dartlit knows of a model family. Only its net and its loss need torch."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dartlit.data.datasets.source import Images
from dartlit.domain.arrays import Floats
from dartlit.domain.selection import Selection
from dartlit.errors import UsageError
from dartlit.media.input_form import InputForm
from dartlit.models.coder import Coder

if TYPE_CHECKING:
    from torch import Tensor, nn

    from dartlit.models.task import Loss, Task


class NcnnLayers(NamedTuple):
    """The end of an ncnn graph, which reads the blobs out0, out1, ... and writes `rows`."""

    lines: list[str]
    nms_per_class: bool
    weights: bytes = b""


class Family(BaseModel):
    """Its fields are the `model.*` keys of the config, and travel in the model's manifest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # The stride of its coarsest map, where the net sees so little around a cell that it can train on patches.
    patch_stride: ClassVar[int | None] = None
    # The fields that change the shapes or the meaning of its weights.
    net_keys: ClassVar[tuple[str, ...]] = ()

    name: str = "own"
    box_size: float = Field(default=0.025, gt=0, lt=1)

    @abstractmethod
    def build_net(self) -> "nn.Module":
        """From images `[B, 3, S, S]` to a list of the raw maps that the coder's `outputs` describe."""

    @abstractmethod
    def coder(self, input_size: int) -> Coder: ...

    def input_form(self, input_size: int) -> InputForm:
        """The net's own normalisation. The default is RGB from 0 to 1."""
        return InputForm(size=input_size)

    def initialise(self, net: "nn.Module") -> None:
        """The place to load pretrained weights. Only a new run with no `init` calls it."""

    def adopt(self, net: "nn.Module", weights: dict[str, "Tensor"], settings: Mapping[str, object]) -> None:
        """Loads the weights of another model, which has those `settings`, or raises a `RuntimeError`."""
        net.load_state_dict(weights)

    def fitted_to(self, boards: Sequence[Floats]) -> Self:
        """With the settings that are measured on the training images' calibration points."""
        return self

    def degrees_off(self, calibration: Floats) -> float | None:
        """How far a board that the net has found is from its usual turn, where the family knows that."""
        return None

    def task(self, loss: "Loss", images: Images, pasted: bool) -> "Task":
        """The place for an auxiliary task. `pasted` says that training adds to the `images`."""
        from dartlit.models.task import Task

        return Task()

    def ncnn_layers(self, input_size: int, selection: Selection) -> NcnnLayers:
        raise UsageError(f"ncnn has no detection layer for model={self.name}: leave out --detection-layer")


class BackboneFamily(Family):
    """A family whose heads sit on its own backbone, or on one of timm's."""

    net_keys: ClassVar[tuple[str, ...]] = ("width", "backbone")

    width: float = Field(default=1.0, gt=0, le=4)
    # A name alone: with a prefix such as hf-hub:, timm would fetch what a model file asks for.
    backbone: str | None = Field(default=None, pattern=r"^(timm/)?[\w.]+$", exclude_if=lambda name: not name)
    pretrained: bool = Field(default=False, exclude_if=lambda pretrained: not pretrained)

    @model_validator(mode="after")
    def _pretrained_backbone(self) -> Self:
        if self.pretrained and not self.backbone:
            raise ValueError("model.pretrained needs model.backbone, the name of a timm model")
        return self

    def input_form(self, input_size: int) -> InputForm:
        if not self.backbone:
            return super().input_form(input_size)
        from dartlit.models.timm_backbone import input_form_of

        return input_form_of(self.backbone, input_size)

    def initialise(self, net: "nn.Module") -> None:
        if self.pretrained:
            from dartlit.models.timm_backbone import load_pretrained

            load_pretrained(net)
