"""`model.safetensors`: weights and manifest in one file, read without unpickling."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import nn

from dartlit.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.manifest import METADATA_KEY, Manifest
from dartlit.nets.point import PointNet
from dartlit.nets.ssd import Ssd
from dartlit.nets.tiny import TinyYolo
from dartlit.starter import find_model


def build_net(manifest: Manifest) -> nn.Module:
    architecture = manifest.architecture
    if architecture.name == "point":
        return PointNet(architecture.width)
    if architecture.name == "ssd":
        return Ssd(architecture.width)
    return TinyYolo(architecture.width, architecture.strides)


def save_model(path: Path, net: nn.Module, manifest: Manifest) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in net.state_dict().items()}
    write_atomically(path, safetensors.torch.save(weights, {METADATA_KEY: manifest.model_dump_json()}))


def load_model(path: Path) -> tuple[nn.Module, Manifest]:
    path = find_model(path)
    if not path.is_file():
        raise DartlitError(f"there is no model file at {path}")
    try:
        with safe_open(path, "pt") as file:
            manifest = Manifest.parse((file.metadata() or {}).get(METADATA_KEY), path)
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, OSError) as error:
        raise DartlitError(f"{path} is not a whole safetensors model: {error}") from error
    net = build_net(manifest)
    try:
        net.load_state_dict(weights)
    except RuntimeError as error:
        raise DartlitError(f"the weights in {path} do not fit the net that its manifest describes") from error
    return net.eval(), manifest
