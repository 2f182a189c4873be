"""An `.onnx` export in ONNX Runtime."""

from base64 import b64decode
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.inference.backends import Backend, TwoGraphs
from dartlit.media.input_form import InputForm, split_pair
from dartlit.models.coder import NEW_PREFIX
from dartlit.models.manifest import METADATA_KEY, Manifest

INPUT_NAME, BEFORE_NAME = "image", "before"
PAIR_KEY = "dartlit_pair"


def input_names(form: InputForm) -> list[str]:
    return [INPUT_NAME, BEFORE_NAME] if form.before else [INPUT_NAME]


def feed_of(image: Pixels, form: InputForm) -> dict[str, NDArray[Any]]:
    """A single photo stands as its own picture before."""
    batches = [form.prepare(picture) for picture in split_pair(image)]
    return dict(zip(input_names(form), cycle(batches)))


def _filled(shape: list[object], wanted: tuple[int, ...]) -> list[object]:
    """A side that a graph leaves open takes any size."""
    if len(shape) != len(wanted):
        return shape
    return [side if isinstance(side, int) else fit for side, fit in zip(shape, wanted, strict=True)]


def open_onnx(path: Path, threads: int | None) -> Backend:
    single = OnnxBackend(path.read_bytes(), path, threads)
    if PAIR_KEY not in single.metadata:
        return single
    return TwoGraphs(single, lambda: OnnxBackend(single.metadata[PAIR_KEY], path, threads))


class OnnxBackend(Backend):
    def __init__(self, model: bytes | str, path: Path, threads: int | None) -> None:
        """`model` is the bytes of the file at `path`, or a graph that it carries, in Base64."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        # Idle threads would otherwise spin on the cores that decode the next photo.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            graph = b64decode(model) if isinstance(model, str) else model
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise DartlitError(f"{path} is not a whole ONNX model: {error}") from error
        self.metadata = self._session.get_modelmeta().custom_metadata_map
        self.manifest = Manifest.parse(self.metadata.get(METADATA_KEY), path)
        self._check_ends(path)
        self.any_size = (
            sum(not isinstance(side, int) for side in self._session.get_inputs()[0].shape[1:]) == 2
        )
        outputs = list(
            takewhile(lambda output: not output.name.startswith(NEW_PREFIX), self._session.get_outputs())
        )
        self._outputs, shapes = [own.name for own in outputs], [tuple(own.shape[1:]) for own in outputs]
        if all(isinstance(side, int) for shape in shapes for side in shape) and all(shapes):
            self.stated_shapes = shapes

    def _check_ends(self, path: Path) -> None:
        form, inputs = self.manifest.input, self._session.get_inputs()
        kind = f"tensor({form.dtype.removesuffix('32')})"
        wanted = [(name, kind, list(form.shape)) for name in input_names(form)]
        found = [(own.name, own.type, _filled(own.shape, form.shape)) for own in inputs]
        if found != wanted:
            raise DartlitError(f"{path} does not fit its manifest: its graph takes {found}, not {wanted}")
        if self.manifest.output != "maps":
            raise DartlitError(f"{path} does not fit its manifest: its graph gives no {self.manifest.output}")

    def run(self, image: Pixels) -> list[Floats]:
        names = self._outputs if image.shape[2] == 3 else None
        return [head[0] for head in self._session.run(names, feed_of(image, self.manifest.input))]
