"""Any of timm's nets with features at the usual strides, in the place of a family's own backbone."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from dartlit.errors import DartlitError, UsageError
from dartlit.media.input_form import InputForm
from dartlit.models.layers import conv_block


def _create(name: str, **options: Any) -> Any:
    # On demand: it takes seconds to import.
    import timm

    try:
        return timm.create_model(name.removeprefix("timm/"), features_only=True, **options)
    except RuntimeError as error:
        raise UsageError(f"model.backbone={name}: timm says: {error}") from error


class TimmBackbone(nn.Module):
    """`channels` gives the strides that are wanted, the finest first, and the channels of each."""

    def __init__(self, name: str, channels: Mapping[int, int]) -> None:
        super().__init__()
        strides = [stage["reduction"] for stage in _create(name).feature_info.info]
        if not set(channels) <= set(strides):
            raise UsageError(
                f"model.backbone={name} has features at the strides {sorted(set(strides))}, "
                f"and this family needs {list(channels)}"
            )
        deepest = {stride: stage for stage, stride in enumerate(strides)}
        self.name, self.stages = name, [deepest[stride] for stride in channels]
        self.trunk = _create(name, out_indices=self.stages)
        widths = zip(self.trunk.feature_info.channels(), channels.values(), strict=True)
        self.project = nn.ModuleList(conv_block(inputs, outputs, kernel=1) for inputs, outputs in widths)

    def forward(self, images: Tensor) -> list[Tensor]:
        return [project(scale) for project, scale in zip(self.project, self.trunk(images), strict=True)]


def input_form_of(name: str, input_size: int) -> InputForm:
    stated = _create(name).pretrained_cfg
    mean, deviation = ([round(255 * share, 6) for share in stated[key]] for key in ("mean", "std"))
    return InputForm.model_validate({"size": input_size, "mean": mean, "deviation": deviation})


def load_pretrained(net: nn.Module) -> None:
    """Downloads the weights from Hugging Face, unless they are in its cache."""
    backbones = [module for module in net.modules() if isinstance(module, TimmBackbone)]
    if not backbones:
        raise UsageError("model.pretrained has nothing to load: this net does not use model.backbone")
    for backbone in backbones:
        try:
            donor = _create(backbone.name, out_indices=backbone.stages, pretrained=True)
        except DartlitError:
            raise
        except Exception as error:  # the hub's and its HTTP client's errors share no other base
            raise DartlitError(f"cannot fetch the weights of {backbone.name}: {error}") from error
        backbone.trunk.load_state_dict(donor.state_dict())
