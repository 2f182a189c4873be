"""Where a run keeps what."""

from dataclasses import dataclass
from pathlib import Path

from dartlit.common.run_progress import PROGRESS_FILE

# Of run.json and the checkpoints, and of config.yaml.
RUN_FORMAT_VERSION, CONFIG_FORMAT_VERSION = 1, 2
# The loader workers of a killed run hold its lock for a few seconds more.
LOCK_WAIT_SECONDS = 8


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    @property
    def record(self) -> Path:
        return self.path / "run.json"

    @property
    def model(self) -> Path:
        return self.path / "model.safetensors"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.json"

    @property
    def totals(self) -> Path:
        return self.path / "totals.json"

    @property
    def progress(self) -> Path:
        return self.path / PROGRESS_FILE

    @property
    def lessons(self) -> Path:
        """A teacher's labels."""
        return self.path / "lessons"

    @property
    def first_save(self) -> Path:
        """Exists while the first epoch is being saved, when a kill leaves a model and no checkpoint."""
        return self.path / "checkpoints" / ".first_save"

    @property
    def last_checkpoint(self) -> Path:
        return self.path / "checkpoints" / "last.ckpt"

    @property
    def best_checkpoint(self) -> Path:
        return self.path / "checkpoints" / "best.ckpt"
