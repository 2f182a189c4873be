"""Any of timm's nets with features at the usual strides, in the place of a family's own backbone."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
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
        plain = _create(name)
        strides = [stage["reduction"] for stage in plain.feature_info.info]
        if not set(channels) <= set(strides):
            raise UsageError(
                f"model.backbone={name} has features at the strides {sorted(set(strides))}, "
                f"and this family needs {list(channels)}"
            )
        deepest = {stride: stage for stage, stride in enumerate(strides)}
        self.name, stages = name, [deepest[stride] for stride in channels]
        # Swin and its like refuse any size but that of their pretraining, unless they are told not to.
        is_strict = getattr(getattr(plain, "patch_embed", None), "strict_img_size", False)
        self.options = {"out_indices": stages} | ({"strict_img_size": False} if is_strict else {})
        self.trunk = _create(name, **self.options)
        widths = zip(self.trunk.feature_info.channels(), channels.values(), strict=True)
        self.project = nn.ModuleList(conv_block(inputs, outputs, kernel=1) for inputs, outputs in widths)

    def forward(self, images: Tensor) -> list[Tensor]:
        scales = self.trunk(images)
        if getattr(self.trunk, "output_fmt", None) == "NHWC":
            scales = [scale.permute(0, 3, 1, 2) for scale in scales]
        return [project(scale) for project, scale in zip(self.project, scales, strict=True)]


def _backbones_of(net: nn.Module) -> list[TimmBackbone]:
    return [module for module in net.modules() if isinstance(module, TimmBackbone)]


def freeze_unused_stages(net: nn.Module, input_size: int) -> None:
    """Some nets keep the stages after the last wanted feature. DDP would wait for their gradients."""
    for backbone in _backbones_of(net):
        trial = copy.deepcopy(backbone).eval()
        torch.stack(
            [scale.sum() for scale in trial(torch.zeros(1, 3, input_size, input_size))]
        ).sum().backward()
        for weight, tried in zip(backbone.parameters(), trial.parameters(), strict=True):
            weight.requires_grad_(tried.grad is not None)


def input_form_of(name: str, input_size: int) -> InputForm:
    stated = _create(name).pretrained_cfg
    mean, deviation = ([round(255 * share, 6) for share in stated[key]] for key in ("mean", "std"))
    return InputForm.model_validate({"size": input_size, "mean": mean, "deviation": deviation})


def load_pretrained(net: nn.Module) -> None:
    """Downloads the weights from Hugging Face, unless they are in its cache."""
    backbones = _backbones_of(net)
    if not backbones:
        raise UsageError("model.pretrained has nothing to load: this net does not use model.backbone")
    for backbone in backbones:
        try:
            donor = _create(backbone.name, **backbone.options, pretrained=True)
        except DartlitError:
            raise
        except Exception as error:  # the hub's and its HTTP client's errors share no other base
            raise DartlitError(f"cannot fetch the weights of {backbone.name}: {error}") from error
        backbone.trunk.load_state_dict(donor.state_dict())
