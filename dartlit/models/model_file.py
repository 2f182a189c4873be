"""`model.safetensors`: weights and manifest in one file, read without unpickling."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.models.manifest import METADATA_KEY, Manifest
from dartlit.models.registry import OwnFamilies, family_of
from dartlit.models.starter import model_path


def save_model(path: Path, net: nn.Module, manifest: Manifest) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in net.state_dict().items()}
    save_weights(path, weights, manifest)


def save_weights(path: Path, weights: dict[str, Tensor], manifest: Manifest) -> None:
    write_atomically(path, safetensors.torch.save(weights, {METADATA_KEY: manifest.model_dump_json()}))


def read_weights(path: Path) -> tuple[dict[str, Tensor], Manifest]:
    path = model_path(path)
    try:
        with safe_open(path, "pt") as file:
            manifest = Manifest.parse((file.metadata() or {}).get(METADATA_KEY), path)
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, OSError) as error:
        if path.suffix.lower() in (".ckpt", ".pt", ".pth"):
            raise DartlitError(
                f"{path} is a checkpoint, not a model: name the model.safetensors in its run's folder"
            ) from error
        raise DartlitError(f"{path} is not a whole safetensors model: {error}") from error
    if manifest.output != "maps":
        raise DartlitError(f"{path} has a damaged manifest: only an ncnn export gives {manifest.output}")
    for name, tensor in weights.items():
        if not tensor.float().isfinite().all():
            raise DartlitError(f"{path} has NaN or infinite weights, in {name}: did its training diverge?")
    return weights, manifest


def load_model(path: Path, own: OwnFamilies = ()) -> tuple[nn.Module, Manifest]:
    weights, manifest = read_weights(path)
    net = family_of(manifest, path, own).build_net()
    try:
        net.load_state_dict(weights)
    except RuntimeError as error:
        raise DartlitError(f"the weights in {path} do not fit the net that its manifest describes") from error
    return net.eval(), manifest
