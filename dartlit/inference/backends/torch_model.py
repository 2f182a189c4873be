"""A `.safetensors` model in torch."""

from pathlib import Path

import torch

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import UsageError
from dartlit.inference.backends import Backend
from dartlit.models.cuda import cuda_works
from dartlit.models.model_file import load_model
from dartlit.models.net_input import memory_format_for, pixels_to_input
from dartlit.models.registry import OwnFamilies


def _device_named(name: str | None) -> torch.device:
    """With no name, a CUDA GPU where there is one that works."""
    if name is None:
        return torch.device("cuda" if cuda_works() else "cpu")
    if name != "cpu":
        gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        here = ["cpu", *["cuda"] * bool(gpus), *gpus, *["mps"] * torch.backends.mps.is_available()]
        if name not in here:
            raise UsageError(f"there is no device {name} here, only {', '.join(here)}")
    return torch.device(name)


class TorchBackend(Backend):
    any_size = True

    def __init__(self, path: Path, threads: int | None, own: OwnFamilies, device: str | None) -> None:
        self._device = _device_named(device)
        net, self.manifest = load_model(path, own)
        if threads:
            torch.set_num_threads(threads)
        self._net = net.to(self._device, memory_format=memory_format_for(self._device.type))  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(self, image: Pixels) -> list[Floats]:
        pixels = torch.from_numpy(image[None].copy()).to(self._device)
        # TF32 would move points by more than an export's check allows.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            maps = self._net(pixels_to_input(pixels, self.manifest.input))
        return [head[0].cpu().numpy() for head in maps]
