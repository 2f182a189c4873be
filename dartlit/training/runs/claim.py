"""Takes a folder for one run, and sees that no earlier run is overwritten."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dartlit.common.atomic import write_atomically
from dartlit.common.nested import Section
from dartlit.errors import DartlitError, UsageError
from dartlit.training.runs.folder import LOCK_WAIT_SECONDS, RunFolder
from dartlit.training.runs.stored_config import write_config


@contextmanager
def claim(folder: RunFolder, config: Section, resuming: bool) -> Iterator[None]:
    """Keeps other runs out, and leaves the folder as it was if the run fails before it starts."""
    folder.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.lock, timeout=LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout as error:
        raise DartlitError(f"another process is training in {folder.path}") from error
    resume = f"resume={shlex.quote(str(folder.path))}"
    previous = folder.config.read_bytes() if folder.config.exists() else None
    recorded = _modified(folder.record)
    try:
        if not resuming and (folder.last_checkpoint.exists() or folder.model.exists()):
            raise UsageError(
                f"{folder.path} already holds a run. Use another folder, or carry it on: {resume}"
            )
        if (
            resuming
            and folder.model.exists()
            and not (folder.last_checkpoint.exists() or folder.first_save.exists())
        ):
            raise DartlitError(
                f"{folder.last_checkpoint} is missing, and starting again would overwrite the run's model. "
                f"For a new run from its weights, use init={shlex.quote(str(folder.model))}"
            )
        if not resuming and previous is not None and b"format_version" not in previous:
            raise UsageError(f"the run would overwrite {folder.config}. Use another folder")
        write_config(folder, config)
        yield
    except DartlitError:
        if _modified(folder.record) == recorded:
            if previous is None:
                folder.config.unlink(missing_ok=True)
            elif folder.config.read_bytes() != previous:
                write_atomically(folder.config, previous)
        raise
    finally:
        lock.release()
        if not folder.config.exists():
            with suppress(OSError):
                folder.lock.unlink(missing_ok=True)


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
