"""An `.onnx` export in ONNX Runtime."""

from pathlib import Path

import onnxruntime

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.models.manifest import METADATA_KEY, Manifest

INPUT_NAME = "image"


class OnnxBackend:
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

    def run(self, image: Pixels) -> list[Floats]:
        return [head[0] for head in self._session.run(None, {INPUT_NAME: self.manifest.input.prepare(image)})]
