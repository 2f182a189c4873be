"""A `.param` and a `.bin` for ncnn, converted by its makers' pnnx."""

import io
import signal
import subprocess
import warnings
from dataclasses import replace
from pathlib import Path

import pnnx
import torch
from torch import nn

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.inference.backends.ncnn_model import carrying, trailer
from dartlit.models.family import NcnnLayers
from dartlit.models.manifest import Manifest


def write_ncnn(net: nn.Module, manifest: Manifest, ending: NcnnLayers | None, path: Path) -> None:
    """`path` is the .param, in a folder that pnnx may litter."""
    folder, size = path.parent, manifest.input.size
    channels = 6 if manifest.input.before else 3
    with warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(net, torch.zeros(1, channels, size, size), check_trace=False)
        # Through memory: on a full disk, torch's own writer aborts the process.
        torch.jit.save(traced, saved := io.BytesIO())
    write_atomically(folder / "net.pt", saved.getbuffer())
    command = [pnnx.EXEC_PATH, "net.pt", f"inputshape=[1,{channels},{size},{size}]", "fp16=0"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        cause = signal.strsignal(-done.returncode) if done.returncode < 0 else done.stderr[-500:]
        raise DartlitError(f"pnnx could not convert the model in {folder}: {cause}")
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
    write_atomically(path, param.encode())
    write_atomically(path.with_suffix(".bin"), weights + trailer(manifest, param))


def carry_ncnn(path: Path, pair: Path) -> None:
    weights = path.with_suffix(".bin")
    write_atomically(weights, carrying(weights.read_bytes(), pair))
