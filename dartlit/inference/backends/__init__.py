"""Runs a saved model in its own runtime. Each runtime is imported only when a file needs it."""

from pathlib import Path
from typing import Protocol

from dartlit.domain.arrays import Floats, Pixels
from dartlit.models.manifest import Manifest
from dartlit.models.registry import OwnFamilies


class Backend(Protocol):
    manifest: Manifest

    def run(self, image: Pixels) -> list[Floats]:
        """One image at the input size, to its raw maps."""


def open_backend(path: Path, threads: int | None, own: OwnFamilies, device: str | None) -> Backend:
    if path.suffix.lower() == ".onnx":
        from dartlit.inference.backends.onnx_model import OnnxBackend

        return OnnxBackend(path, threads)
    if path.suffix.lower() in (".param", ".bin"):
        from dartlit.inference.backends.ncnn_model import NcnnBackend

        return NcnnBackend(path, threads)
    from dartlit.inference.backends.torch_model import TorchBackend

    return TorchBackend(path, threads, own, device)
