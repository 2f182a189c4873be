"""Turns a float ONNX model's convolutions into 8-bit ones."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quant_pre_process, quantize_static

from dartlit.domain.arrays import Pixels
from dartlit.export.to_onnx import save_with_manifest
from dartlit.inference.backends.onnx_model import feed_of
from dartlit.models.manifest import Manifest


class _Feed(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: Sequence[Pixels], manifest: Manifest) -> None:
        self._batches = (feed_of(image, manifest.input) for image in images)

    def get_next(self) -> dict[str, Any] | None:
        return next(self._batches, None)


def quantise(path: Path, manifest: Manifest, images: Sequence[Pixels]) -> None:
    """Rewrites the file. `images` set the range of each activation."""
    prepared = path.with_suffix(".prepared")
    logging.disable(logging.WARNING)
    try:
        quant_pre_process(path, prepared, skip_symbolic_shape=True)
        quantize_static(
            prepared,
            path,
            _Feed(images, manifest),
            per_channel=True,
            activation_type=QuantType.QUInt8,
            # Without VNNI, x86 sums 8-bit products in 16 bits, which full-range weights overflow.
            reduce_range=True,
            nodes_to_exclude=_float_ends(onnx.load(prepared).graph),
        )
    finally:
        logging.disable(logging.NOTSET)
    save_with_manifest(onnx.load(path), manifest, path)


def _float_ends(graph: onnx.GraphProto) -> list[str]:
    """The nodes before the first convolution, and from the last ones on.

    One 8-bit scale cannot hold both a head's logits and its offsets to a fraction of a pixel.
    """
    before, after = {tensor.name for tensor in graph.input}, {output.name for output in graph.output}
    ends = []
    for node in graph.node:
        if node.op_type != "Conv" and before.intersection(node.input):
            before.update(node.output)
            ends.append(node.name)
    for node in reversed(graph.node):
        if after.intersection(node.output):
            ends.append(node.name)
            if node.op_type != "Conv":
                after.update(node.input)
    return ends
