"""What every runtime offers, and which one opens a file."""

from pathlib import Path
from typing import Protocol

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.manifest import Manifest
from dartlit.starter import find_model


class Backend(Protocol):
    manifest: Manifest

    def run(self, image: Pixels) -> list[Floats]:
        """One image at the input size, to what `Manifest.read_image` takes."""


def load_backend(path: Path, threads: int | None = None) -> Backend:
    path = find_model(path)
    if not path.is_file():
        raise DartlitError(f"there is no model file at {path}")
    try:
        if path.suffix.lower() == ".onnx":
            from dartlit.backends.onnx_model import OnnxBackend

            return OnnxBackend(path, threads)
        if path.suffix.lower() in (".param", ".bin"):
            from dartlit.backends.ncnn_model import NcnnBackend

            return NcnnBackend(path, threads)
        from dartlit.backends.torch_model import TorchBackend

        return TorchBackend(path, threads)
    except ModuleNotFoundError as error:
        raise DartlitError(f"{path} needs the package {error.name}, which is not installed") from error
