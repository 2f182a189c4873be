"""A `.param` and a `.bin` for ncnn, converted by its makers' pnnx."""

import subprocess
import warnings
from pathlib import Path

import numpy as np
import pnnx
import torch
from torch import Tensor, nn

from dartlit.backends.ncnn_model import ROWS_NAME, trailer
from dartlit.coders.grid import ANCHORS, GridCoder
from dartlit.coders.priors import LABELS, VARIANCES, PriorCoder
from dartlit.domain.detections import CLASSES
from dartlit.domain.selection import Selection
from dartlit.errors import DartlitError
from dartlit.manifest import Manifest


class _WithTuple(nn.Module):
    """pnnx makes one output of each member of a tuple."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.net(image))


def write_ncnn(net: nn.Module, manifest: Manifest, path: Path) -> None:
    """`path` is the .param, in a folder that pnnx may litter."""
    folder, size = path.parent, manifest.input.size
    with warnings.catch_warnings(action="ignore"):
        torch.jit.trace(_WithTuple(net).eval(), torch.zeros(1, 3, size, size), check_trace=False).save(
            folder / "net.pt"
        )
    command = [pnnx.EXEC_PATH, "net.pt", f"inputshape=[1,3,{size},{size}]", "fp16=0"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise DartlitError(f"pnnx could not convert the model: {done.stderr[-500:]}")
    magic, counts, *layers = (folder / "net.ncnn.param").read_text().splitlines()
    weights = (folder / "net.ncnn.bin").read_bytes()
    added: list[str] = []
    if manifest.output == "rows":
        coder = manifest.architecture.coder(size)
        if isinstance(coder, GridCoder):
            added = _yolo_layers(coder, manifest.selection)
        else:
            assert isinstance(coder, PriorCoder)
            added = _ssd_layers(coder, manifest.selection)
            priors = [coder.prior_corners, np.tile(VARIANCES, (len(coder.priors), 1))]
            weights += np.array(priors, dtype="<f4").tobytes()
    # Each added layer writes one blob.
    counts = " ".join(str(int(count) + len(added)) for count in counts.split())
    param = "\n".join([magic, counts, *layers, *added, ""])
    path.write_bytes(param.encode())
    path.with_suffix(".bin").write_bytes(weights + trailer(manifest, param))


def _yolo_layers(coder: GridCoder, selection: Selection) -> list[str]:
    heads = [f"out{index}" for index in range(len(coder.strides))]
    anchors = ",".join([f"{coder.anchor_cells:e}"] * 2 * ANCHORS)
    return [
        f"YoloDetectionOutput detect {len(heads)} 1 {' '.join(heads)} {ROWS_NAME} 0={CLASSES} 1={ANCHORS} "
        f"2={selection.least_confidence:e} 3={selection.nms_iou:e} -23304={2 * ANCHORS},{anchors}"
    ]


def _ssd_layers(coder: PriorCoder, selection: Selection) -> list[str]:
    return [
        "Reshape flat_locations 1 1 out0 locations 0=-1",
        "Softmax softmax 1 1 out1 chances_by_prior 0=1 1=1",
        "Reshape flat_chances 1 1 chances_by_prior chances 0=-1",
        f"MemoryData priors 0 1 priors 0={coder.priors.size} 1=2",
        f"DetectionOutput detect 3 1 locations chances priors {ROWS_NAME} 0={LABELS} 1={selection.nms_iou:e} "
        f"2={selection.nms_top_k} 3={selection.keep_top_k} 4={selection.least_confidence:e}",
    ]
