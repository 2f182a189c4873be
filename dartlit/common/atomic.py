"""Writes a file so that a kill or a full disk leaves the previous one whole."""

import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dartlit.errors import DartlitError

# Windows' errors for a rename over a file that is open, as a virus scanner holds each new one for a moment.
_IN_USE = (5, 32)
_WAITS_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    with writing_atomically(path) as file:
        file.write(content)


@contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """A symbolic link is written through, and so is a device or a pipe."""
    try:
        special = path.exists() and not path.is_file()
        with path.open("wb") if special else _writing_aside(Path(os.path.realpath(path))) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "it is read-only, or open in another program" if _is_in_use(error) else error.strerror
        raise DartlitError(f"cannot write {path}: {cause}") from error


@contextmanager
def _writing_aside(target: Path) -> Iterator[BinaryIO]:
    # Beside the target, because a rename is atomic only within one file system. The name is short, as the
    # target's may be the longest allowed, and always the same, so that what a kill left is cleared.
    partial = target.with_name(f".{zlib.crc32(os.fsencode(target.name)):08x}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial.unlink(missing_ok=True)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # there is no previous file, or its drive keeps no permissions
            shutil.copymode(target, partial)
        _rename(partial, target)
    finally:
        partial.unlink(missing_ok=True)


def _rename(partial: Path, target: Path) -> None:
    for wait in _WAITS_SECONDS:
        try:
            partial.replace(target)
            return
        except OSError as error:
            if not _is_in_use(error):
                raise
            time.sleep(wait)
    partial.replace(target)


def _is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE
