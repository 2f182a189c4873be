"""Runs a saved model with torch."""

from pathlib import Path

import torch
from torch import Tensor

from dartlit.domain.arrays import Floats, Pixels
from dartlit.nets.model_file import load_model


def pixels_to_input(images: Tensor) -> Tensor:
    """uint8 `[B, S, S, 3]` to `[B, 3, S, S]` in 0..1. The result is channels-last with no copy."""
    return images.permute(0, 3, 1, 2).float().div_(255)


class TorchBackend:
    def __init__(self, path: Path) -> None:
        net, self.manifest = load_model(path)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._net = net.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(self, image: Pixels) -> list[Floats]:
        maps = self._net(pixels_to_input(torch.tensor(image[None], device=self._device)))
        return [head[0].cpu().numpy() for head in maps]
