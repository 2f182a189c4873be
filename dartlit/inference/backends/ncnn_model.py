"""A `.param` and `.bin` export in ncnn. The manifest follows the weights, where ncnn never reads."""

import hashlib
import os
from base64 import b64decode, b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

import ncnn
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.inference.backends import Backend, TwoGraphs, ncnn_files
from dartlit.media.input_form import split_pair
from dartlit.models.manifest import Manifest

INPUT_NAME, ROWS_NAME = "in0", "rows"
_MARK, _PAIR_MARK = b"\ndartlit-manifest\n", b"\ndartlit-pair\n"


def _digest(param: str) -> str:
    return hashlib.sha256(" ".join(param.split()).encode()).hexdigest()


def trailer(manifest: Manifest, param: str) -> bytes:
    """It names its graph too: ncnn crashes on a .param that is not the weights' own."""
    return _MARK + f"{_digest(param)}\n{manifest.model_dump_json()}".encode()


def carrying(weights: bytes, pair: Path) -> bytes:
    """With the two files of another export between the weights and their trailer."""
    start, mark, end = weights.rpartition(_MARK)
    return (
        start + _PAIR_MARK + b" ".join(b64encode(file.read_bytes()) for file in ncnn_files(pair)) + mark + end
    )


def _read_graph(graph: Path) -> str:
    return graph.read_text("utf-8-sig", errors="replace")


def _read_trailer(weights: Path) -> tuple[str, str | None]:
    """The graph's digest, and the manifest."""
    _, mark, tail = weights.read_bytes().rpartition(_MARK)
    digest, _, text = tail.decode(errors="replace").partition("\n")
    return (digest, text) if mark else ("", None)


def is_our_weights(weights: Path) -> bool:
    return _read_trailer(weights)[1] is not None


def is_our_graph(graph: Path) -> bool:
    """Only its weights can vouch for it."""
    weights = ncnn_files(graph)[1]
    return weights.is_file() and _read_trailer(weights)[0] == _digest(_read_graph(graph))


def open_ncnn(path: Path, threads: int | None) -> Backend:
    single = NcnnBackend(path, threads)
    _, mark, carried = ncnn_files(path)[1].read_bytes().rpartition(_MARK)[0].rpartition(_PAIR_MARK)

    def open_pair() -> Backend:
        # ncnn copies weights only from a file.
        with TemporaryDirectory() as folder:
            pair = Path(folder, path.name)
            for file, text in zip(ncnn_files(pair), carried.split(), strict=False):
                file.write_bytes(b64decode(text))
            return NcnnBackend(pair, threads, pair=True)

    return TwoGraphs(single, open_pair) if mark else single


class NcnnBackend(Backend):
    def __init__(self, path: Path, threads: int | None, pair: bool = False) -> None:
        graph, weights = ncnn_files(path)
        for file in (graph, weights):
            if not file.is_file():
                raise DartlitError(f"an ncnn model is two files: there is no file at {file}")
        param, (digest, text) = _read_graph(graph), _read_trailer(weights)
        self.manifest = Manifest.parse(text, weights)
        if digest != _digest(param):
            raise DartlitError(f"{graph} is not the graph that {weights} was exported with")
        self._net = ncnn.Net()
        for shortcut in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
            setattr(self._net.opt, f"use_{shortcut}", False)
        if threads:
            self._net.opt.num_threads = threads
        if self._net.load_param_mem(param) or self._net.load_model(os.fsencode(weights)):
            raise DartlitError(f"ncnn cannot load {graph}")
        self._path, self._outputs = graph, sorted(self._net.output_names())
        form, gives_rows = self.manifest.input, self._outputs == [ROWS_NAME]
        stated = (form.layout, form.dtype, form.before, self.manifest.output == "rows")
        if stated != ("nchw", "float32", pair, gives_rows):
            raise DartlitError(
                f"{graph} does not fit its manifest: its graph takes nchw float32, and gives {self._outputs}"
            )

    def run(self, image: Pixels) -> list[Floats]:
        pictures, outputs = split_pair(image), self._outputs
        if self.manifest.input.before and len(pictures) == 1:
            # It stands as its own picture before. A net with two inputs has one map of its own.
            pictures, outputs = pictures * 2, outputs[:1]
        planes = np.vstack([self.manifest.input.prepare(picture)[0] for picture in pictures])
        with self._net.create_extractor() as extractor:
            # A copy: ncnn crashes where a first layer works in place on memory that is not its own.
            extractor.input(INPUT_NAME, ncnn.Mat(planes).clone())
            statuses, blobs = zip(*map(extractor.extract, outputs), strict=True)
            if any(statuses):
                raise DartlitError(f"{self._path} does not fit its manifest: ncnn cannot run it at that size")
            # With no detections, ncnn's layers give their own input, or nothing.
            if self.manifest.output == "rows" and (blobs[0].dims, blobs[0].w) != (2, 6):
                return [np.empty((0, 6))]
            return [np.array(blob) for blob in blobs]
