"""One attempt at a better model, in a thread, on a copy of the pictures."""

import shutil
import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.board import Board
from dartlit.errors import DartlitError
from dartlit.play.learning.finetuning import CancelledError, Finetuning, Verdict

LEAST_PICTURES = 10


def why_not(rows: Sequence[Row]) -> str | None:
    if find_spec("lightning") is None:
        return "Training needs the full install, with torch. Copy this home to a machine that has it."
    if len(rows) < LEAST_PICTURES:
        return f"It takes {LEAST_PICTURES} labelled pictures. Play {LEAST_PICTURES - len(rows)} more darts."
    if len({row.split for row in rows}) < 2:
        return "It takes pictures of more visits, so that some can be kept back to judge it."
    return None


class Job(NamedTuple):
    photos: Path
    rows: Sequence[Row]
    old: Path
    board: Board
    output: Path


class Attempt:
    """`finish` is called from its thread with the verdict, once the model is in the job's output."""

    def __init__(self, finetuning: Finetuning, job: Job, finish: Callable[[Verdict], None]) -> None:
        self.finetuning, self.error = finetuning, ""
        self._thread = threading.Thread(target=self._run, args=(job, finish), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.finetuning.cancel()
        self._thread.join()

    def _run(self, job: Job, finish: Callable[[Verdict], None]) -> None:
        photos, rows, old, board, output = job
        copy = workspace_in(output.parent)
        try:
            for row in rows:
                (copy / row.folder).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(photos / row.path, copy / row.path)
            write_labels(copy / "labels.json", rows)
            finish(self.finetuning.run(copy, old, board, output))
        except (CancelledError, DartlitError, OSError) as error:
            self.error = str(error)
            shutil.rmtree(output, ignore_errors=True)
        finally:
            shutil.rmtree(copy, ignore_errors=True)


def workspace_in(models: Path) -> Path:
    return models / "unfinished"
