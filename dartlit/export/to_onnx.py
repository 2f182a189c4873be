"""One `.onnx` file, with the conversion from the chosen input form and the manifest inside."""

import logging
import warnings
from base64 import b64encode
from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from torch import Tensor, nn

from dartlit.common.atomic import write_atomically
from dartlit.inference.backends.onnx_model import PAIR_KEY, input_names
from dartlit.media.input_form import InputForm
from dartlit.models.manifest import METADATA_KEY, Manifest

_OPSET = 18


class _FromInputForm(nn.Module):
    """Undoes the form, so that the net gets RGB in 0..1. The plain form adds no operation."""

    def __init__(self, net: nn.Module, form: InputForm) -> None:
        super().__init__()
        self.net, self.form = net, form
        step, zero = form.scale or 1.0, form.zero_point or 0
        deviation, mean = (np.array(values).reshape(1, 3, 1, 1) for values in (form.deviation, form.mean))
        gain, offset = step * deviation / 255, (mean - zero * step * deviation) / 255
        self.scales, self.shifts = not np.allclose(gain, 1), bool(offset.any())
        self.gain, self.offset = (nn.Buffer(torch.tensor(part).float()) for part in (gain, offset))

    def forward(self, image: Tensor, before: Tensor | None = None) -> tuple[Tensor, ...]:
        rgb = self._rgb(image) if before is None else torch.cat([self._rgb(image), self._rgb(before)], dim=1)
        maps: tuple[Tensor, ...] = self.net(rgb)
        return maps

    def _rgb(self, image: Tensor) -> Tensor:
        image = image.float()
        if self.form.layout == "nhwc":
            image = image.permute(0, 3, 1, 2)
        if self.scales:
            image = image * self.gain
        if self.shifts:
            image = image + self.offset
        if self.form.dtype == "float16":
            # Half precision is off by far less than a grey level, so rounding restores each pixel.
            image = (image * 255).round() / 255
        if self.form.channels == "bgr":
            image = image[:, [2, 1, 0]]
        return image


def write_onnx(net: nn.Module, manifest: Manifest, outputs: list[str], path: Path, any_size: bool) -> None:
    form = manifest.input
    sides = dict.fromkeys((2, 3) if form.layout == "nchw" else (1, 2), torch.export.Dim.DYNAMIC)
    example = torch.from_numpy(form.prepare(np.zeros((form.size, form.size, 3), np.uint8)))
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _FromInputForm(net, form).eval(),
            tuple(example.clone() for _ in input_names(form)),
            input_names=input_names(form),
            output_names=outputs,
            dynamic_shapes=[sides for _ in input_names(form)] if any_size else None,
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    save_with_manifest(program.model_proto, manifest, path)


def save_with_manifest(model: onnx.ModelProto, manifest: Manifest, path: Path) -> None:
    for node in model.graph.node:
        # Stack traces, with the paths of the machine that exported.
        del node.metadata_props[:]
    onnx.helper.set_model_props(model, {METADATA_KEY: manifest.model_dump_json()})
    write_atomically(path, model.SerializeToString())


def carry_onnx(path: Path, pair: Path) -> None:
    """In the metadata, so that other programs still see a graph with one input."""
    model = onnx.load(path)
    properties = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, properties | {PAIR_KEY: b64encode(pair.read_bytes()).decode()})
    write_atomically(path, model.SerializeToString())


def is_our_onnx(path: Path) -> bool:
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        return False
    return any(entry.key == METADATA_KEY for entry in model.metadata_props)
