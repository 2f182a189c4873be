"""Writes a file so that a kill or a full disk leaves the previous one whole."""

import os
from pathlib import Path

from dartlit.errors import DartlitError


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    # Beside the target, because a rename is atomic only within one file system.
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise DartlitError(f"cannot write {path}: {error.strerror}") from error
