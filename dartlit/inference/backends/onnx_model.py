"""An `.onnx` export in ONNX Runtime."""

from pathlib import Path

import onnxruntime

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.inference.backends import Backend
from dartlit.models.manifest import METADATA_KEY, Manifest

INPUT_NAME = "image"


def _filled(shape: list[object], wanted: tuple[int, ...]) -> list[object]:
    """A side that a graph leaves open takes any size."""
    if len(shape) != len(wanted):
        return shape
    return [side if isinstance(side, int) else fit for side, fit in zip(shape, wanted, strict=True)]


class OnnxBackend(Backend):
    def __init__(self, path: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        # Idle threads would otherwise spin on the cores that decode the next photo.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise DartlitError(f"{path} is not a whole ONNX model: {error}") from error
        self.manifest = Manifest.parse(
            self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY), path
        )
        self._check_ends(path)
        shapes = [tuple(output.shape[1:]) for output in self._session.get_outputs()]
        if all(isinstance(side, int) for shape in shapes for side in shape) and all(shapes):
            self.stated_shapes = shapes

    def _check_ends(self, path: Path) -> None:
        form, inputs = self.manifest.input, self._session.get_inputs()
        wanted = [(INPUT_NAME, f"tensor({form.dtype.removesuffix('32')})", list(form.shape))]
        found = [(own.name, own.type, _filled(own.shape, form.shape)) for own in inputs]
        if found != wanted:
            raise DartlitError(f"{path} does not fit its manifest: its graph takes {found}, not {wanted}")
        if self.manifest.output != "maps":
            raise DartlitError(f"{path} does not fit its manifest: its graph gives no {self.manifest.output}")

    def run(self, image: Pixels) -> list[Floats]:
        return [head[0] for head in self._session.run(None, {INPUT_NAME: self.manifest.input.prepare(image)})]
