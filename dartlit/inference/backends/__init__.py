"""Runs a saved model in its own runtime. Each runtime is imported only when a file needs it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Protocol

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import UsageError
from dartlit.models.manifest import Manifest
from dartlit.models.registry import OwnFamilies
from dartlit.models.starter import EXPORT, is_starter, model_path

_NCNN = (".param", ".bin")


class Backend(Protocol):
    manifest: Manifest
    # Of the maps, where the file states them.
    stated_shapes: list[tuple[int, ...]] | None = None
    # Whether it takes images smaller than the input too.
    any_size: bool = False

    def run(self, image: Pixels) -> list[Floats]:
        """One image at the input size to its raw maps, which for a pair the coder's `pair_outputs` follow."""


class TwoGraphs(Backend):
    """An export whose graph takes one picture, and which carries a second graph, for pairs of any size."""

    any_size = True

    def __init__(self, single: Backend, open_pair: Callable[[], Backend]) -> None:
        self._single, self._pair, self.stated_shapes = single, cache(open_pair), single.stated_shapes
        form = single.manifest.input.model_copy(update={"before": True})
        self.manifest = single.manifest.model_copy(update={"input": form})

    def run(self, image: Pixels) -> list[Floats]:
        if image.shape == (self.manifest.input.size,) * 2 + (3,):
            return self._single.run(image)
        return self._pair().run(image)


def ncnn_files(path: Path) -> tuple[Path, Path]:
    """The graph and the weights, from the name of either."""
    graph, weights = (path if path.suffix.lower() == end else path.with_suffix(end) for end in _NCNN)
    return graph, weights


def is_export(path: Path) -> bool:
    return path.suffix.lower() in (".onnx", *_NCNN)


def model_files(path: Path) -> tuple[Path, ...]:
    return ncnn_files(path) if path.suffix.lower() in _NCNN else (path,)


def open_backend(path: Path, threads: int | None, own: OwnFamilies, device: str | None) -> Backend:
    path = EXPORT if is_starter(path) and device in (None, "cpu") else path
    path = model_path(path)
    if is_export(path) and device not in (None, "cpu"):
        raise UsageError(f"{path} is an export, which runs on the CPU: {device} needs a .safetensors model")
    if path.suffix.lower() == ".onnx":
        from dartlit.inference.backends.onnx_model import open_onnx

        return open_onnx(path, threads)
    if path.suffix.lower() in _NCNN:
        from dartlit.inference.backends.ncnn_model import open_ncnn

        return open_ncnn(path, threads)
    from dartlit.inference.backends.torch_model import TorchBackend

    return TorchBackend(path, threads, own, device)
