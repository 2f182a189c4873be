"""A `.safetensors` model in torch."""

from pathlib import Path

import torch

from dartlit.domain.arrays import Floats, Pixels
from dartlit.models.model_file import load_model
from dartlit.models.net_input import memory_format_for, pixels_to_input
from dartlit.models.registry import OwnFamilies


class TorchBackend:
    def __init__(self, path: Path, threads: int | None, own: OwnFamilies, device: str | None) -> None:
        """With no `device`, it runs on a CUDA GPU where there is one."""
        net, self.manifest = load_model(path, own)
        if threads:
            torch.set_num_threads(threads)
        self._device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        self._net = net.to(self._device, memory_format=memory_format_for(self._device.type))  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(self, image: Pixels) -> list[Floats]:
        pixels = torch.from_numpy(image[None].copy()).to(self._device)
        # TF32 would move points by more than an export's check allows.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            maps = self._net(pixels_to_input(pixels, self.manifest.input))
        return [head[0].cpu().numpy() for head in maps]
