"""Ways to run dartlit, and to read what a run wrote."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dartlit.__main__ import main
from dartlit.media.input_form import InputForm
from dartlit.models.manifest import Manifest

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
# Trained by `make train`, on rendered images only.
SAMPLE_MODEL = SAMPLES / "model_v1.safetensors"
SMALL_RUN = ["model.width=0.0625", "data.input_size=64", "trainer.max_epochs=3", "trainer.accelerator=cpu"]


def manifest_of(family, size, **more):
    return Manifest(architecture=family.model_dump(), input=InputForm(size=size), **more)


def photos(root):
    return ["data=photos", f"data.root={root}", "data.batch_size=4"]


def module_command(module, *arguments):
    return [sys.executable, "-m", module, *map(str, arguments)]


def run_module(module, *arguments, **options):
    return subprocess.run(
        module_command(module, *arguments), capture_output=True, text=True, timeout=600, **options
    )


@contextmanager
def started(module, *arguments, **options):
    """A process in a group of its own, of which nothing is left afterwards."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        module_command(module, *arguments), start_new_session=True, **pipes, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)


def wait_for(path, process):
    deadline = time.monotonic() + 300
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def dartlit(*arguments):
    """Runs a command in this process, which spares the seconds that imports take, and gives its status."""
    with mock.patch.object(sys, "argv", ["dartlit", *map(str, arguments)]), mock.patch.dict(os.environ):
        try:
            return main()
        except SystemExit as stop:
            return stop.code


def events(folder):
    return EventAccumulator(str(folder), size_guidance={"images": 0, "scalars": 0}).Reload()


def scalars(folder, tag):
    return [event.value for event in events(folder).Scalars(tag)]


def checkpoint(folder, name="last"):
    return torch.load(folder / "checkpoints" / f"{name}.ckpt", weights_only=True)


def assert_same_weights(first, second):
    for name in ("last", "best"):
        weights = (checkpoint(folder, name)["state_dict"] for folder in (first, second))
        torch.testing.assert_close(*weights, rtol=0, atol=0)
    for name in ("model.safetensors", "metrics.json"):
        assert (first / name).read_bytes() == (second / name).read_bytes()
