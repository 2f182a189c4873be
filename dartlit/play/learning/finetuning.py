"""Fine-tunes on a labelled set and judges the result, by running dartlit's own commands."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from dartlit.common.run_progress import RunProgress
from dartlit.domain.board import Board
from dartlit.errors import DartlitError

EPOCHS = 4
# The home chose each picture's split when it kept the picture.
_PHOTOS = ("data.root=.", "data.trust_split=true")
# A player has seen every dart, and the corrected ones alone would all count against the old model.
_JUDGED_ROWS = (
    "--labels=labels.json",
    "--split=val",
    "--trust-split",
    "--with-trained",
    "--with-model-labelled",
)
_PROGRESS_CALLBACK = "dartlit.training.runs.progress_file.ProgressFile"
# Scoring the game comes first.
_NICENESS = 10
_GRACE_SECONDS = 5


class CancelledError(Exception):
    pass


class Verdict(NamedTuple):
    old_pcs: float
    new_pcs: float

    @property
    def is_no_worse(self) -> bool:
        return self.new_pcs >= self.old_pcs


class Finetuning:
    """Each command has its own process, so the caller needs no torch and outlives a crash."""

    def __init__(self, epochs: int = EPOCHS, overrides: Sequence[str] = ()) -> None:
        self._epochs, self._overrides = epochs, overrides
        self._progress_file: Path | None = None
        self._is_trained = False
        self._lock, self._cancelled = threading.Lock(), False
        self._process: subprocess.Popen[str] | None = None

    @property
    def progress(self) -> tuple[str, float]:
        """The stage in words, and the share of the training that is done."""
        if self._is_trained:
            return "Comparing the new model with the old", 1.0
        stage, done = RunProgress.read(self._progress_file) if self._progress_file else ("starting", 0.0)
        return stage.capitalize(), done

    def run(self, photos: Path, old: Path, board: Board, output: Path) -> Verdict:
        """Writes `model.safetensors` and `model.onnx` to `output`. The rows of `photos` name their splits."""
        radii = [f"board.{key}={radius}" for key, radius in asdict(board).items()]
        recipe = ["experiment=finetune", f"trainer.max_epochs={self._epochs}", *radii, *self._overrides]
        weights, export = output.absolute() / "model.safetensors", output.absolute() / "model.onnx"
        # The run's folder holds pictures too. Relative names spare Hydra whatever the home is called.
        with tempfile.TemporaryDirectory(dir=photos) as folder:
            run = Path(Path(folder).name, "run")
            progress = run.with_name("progress.json")
            self._progress_file = photos / progress
            recipe += [
                f"+callbacks.progress._target_={_PROGRESS_CALLBACK}",
                f"+callbacks.progress.path={progress.as_posix()}",
            ]
            self._command(photos, "train", *recipe, *_PHOTOS, f"hydra.run.dir={run.as_posix()}")
            self._is_trained = True
            output.mkdir(parents=True, exist_ok=True)
            (photos / run / weights.name).replace(weights)
        self._command(photos, "export", weights, "--output", export)
        models = "--model", old.absolute() if old.exists() else old, "--model", export
        printed = self._command(photos, "evaluate", *models, *_JUDGED_ROWS, "--json")
        figures = next(json.loads(line) for line in printed if line.startswith("{"))
        return Verdict(*(model["pcs"] for model in figures["models"]))

    def cancel(self) -> None:
        with self._lock:
            self._cancelled, process = True, self._process
        if process:
            process.terminate()
            try:
                process.wait(_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()

    def _command(self, folder: Path, *arguments: object) -> list[str]:
        """Returns its last lines. Should this process be killed, the broken pipe ends that one."""
        with self._lock:
            if self._cancelled:
                raise CancelledError
            process = self._process = subprocess.Popen(
                [sys.executable, "-m", "dartlit", *map(str, arguments)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        lines = deque[str](maxlen=20)
        with process:
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, process.pid, max(_NICENESS, os.nice(0)))
            lines.extend(filter(None, map(str.strip, process.stdout or ())))
        if self._cancelled:
            raise CancelledError
        if process.returncode:
            said = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
            raise DartlitError(said[-1] if said else f"{arguments[0]} ended with status {process.returncode}")
        return list(lines)
