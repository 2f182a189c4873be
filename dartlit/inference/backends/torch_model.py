"""A `.safetensors` model in torch, on a GPU where there is one."""

from pathlib import Path

import torch

from dartlit.domain.arrays import Floats, Pixels
from dartlit.models.layers import pixels_to_input
from dartlit.models.model_file import load_model


class TorchBackend:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        net, self.manifest = load_model(path)
        if threads:
            torch.set_num_threads(threads)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._net = net.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(self, image: Pixels) -> list[Floats]:
        # TF32 would move points by more than an export's check allows.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            maps = self._net(pixels_to_input(torch.from_numpy(image[None].copy()).to(self._device)))
        return [head[0].cpu().numpy() for head in maps]
