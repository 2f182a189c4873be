"""How far a run has come, as a file that one process writes and another reads."""

import json
from pathlib import Path
from typing import Literal, NamedTuple, Self

from dartlit.common.atomic import write_atomically

PROGRESS_FILE = "progress.json"


class RunProgress(NamedTuple):
    stage: Literal["starting", "labelling", "training"]
    done: float  # of that stage, from 0 to 1

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(self._asdict()).encode())

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return cls("starting", 0.0)
