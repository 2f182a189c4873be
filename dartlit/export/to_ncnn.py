"""A `.param` and a `.bin` for ncnn, converted by its makers' pnnx."""

import subprocess
import warnings
from dataclasses import replace
from pathlib import Path

import pnnx
import torch
from torch import nn

from dartlit.errors import DartlitError
from dartlit.inference.backends.ncnn_model import trailer
from dartlit.models.family import NcnnLayers
from dartlit.models.manifest import Manifest


def write_ncnn(net: nn.Module, manifest: Manifest, ending: NcnnLayers | None, path: Path) -> None:
    """`path` is the .param, in a folder that pnnx may litter."""
    folder, size = path.parent, manifest.input.size
    with warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(net, torch.zeros(1, 3, size, size), check_trace=False)
        traced.save(folder / "net.pt")
    command = [pnnx.EXEC_PATH, "net.pt", f"inputshape=[1,3,{size},{size}]", "fp16=0"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise DartlitError(f"pnnx could not convert the model: {done.stderr[-500:]}")
    magic, counts, *layers = (folder / "net.ncnn.param").read_text().splitlines()
    weights = (folder / "net.ncnn.bin").read_bytes()
    added: list[str] = []
    if ending:
        added, weights = ending.lines, weights + ending.weights
        selection = replace(manifest.selection, nms_per_class=ending.nms_per_class)
        manifest = manifest.model_copy(update={"output": "rows", "selection": selection})
    # Each added layer writes one blob.
    counts = " ".join(str(int(count) + len(added)) for count in counts.split())
    param = "\n".join([magic, counts, *layers, *added, ""])
    path.write_bytes(param.encode())
    path.with_suffix(".bin").write_bytes(weights + trailer(manifest, param))
