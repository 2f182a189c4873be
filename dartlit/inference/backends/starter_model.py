"""The starter on the CPU: its ONNX exports, which need no torch and start sooner."""

from functools import cached_property

from dartlit.domain.arrays import Floats, Pixels
from dartlit.inference.backends import Backend
from dartlit.inference.backends.onnx_model import OnnxBackend
from dartlit.models.starter import PAIR_EXPORT, SINGLE_EXPORT


class StarterBackend(Backend):
    """A single photo has a graph of its own, without the layers for the picture before."""

    any_size = True

    def __init__(self, threads: int | None) -> None:
        self._threads, self._single = threads, OnnxBackend(SINGLE_EXPORT, threads)
        form = self._single.manifest.input.model_copy(update={"before": True})
        self.manifest = self._single.manifest.model_copy(update={"input": form})

    @cached_property
    def _pair(self) -> OnnxBackend:
        return OnnxBackend(PAIR_EXPORT, self._threads)

    def run(self, image: Pixels) -> list[Floats]:
        return (self._single if image.shape[2] == 3 else self._pair).run(image)
