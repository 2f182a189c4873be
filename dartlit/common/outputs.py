"""The rule for every command: it may replace what dartlit wrote, and never an input or another's file."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from dartlit.errors import DartlitError, UsageError

# Tells by its content whether dartlit wrote a file. Each lies beside its writer, as `pages.is_page` does.
IsOurs: TypeAlias = Callable[[Path], bool]


def never(path: Path) -> bool:
    """For files that cannot be told from a user's, or that something else may refer to."""
    return False


def head_of(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)


def can_name_a_file(name: str) -> bool:
    try:
        return b"\0" not in os.fsencode(name)
    except UnicodeError:
        return False


class Outputs:
    """Claim each output before the work starts, and write it with `write_atomically`."""

    def __init__(self, inputs: Iterable[Path | str | None] = ()) -> None:
        self._inputs = {_identity(Path(path)) for path in inputs if path}
        self._claimed: set[object] = set()
        self._folded: set[str] = set()

    def claim(self, path: Path, is_ours: IsOurs) -> Path:
        if refusal := self._refusal(path, is_ours):
            raise refusal
        return self._take(path)

    def claim_first(self, paths: Iterable[Path], is_ours: IsOurs) -> Path:
        """For names that dartlit chooses itself: the first of endless `paths` that it may write."""
        # Case is folded, as some file systems fold it.
        unused = (path for path in paths if str(path).casefold() not in self._folded)
        return self._take(next(path for path in unused if not self._refusal(path, is_ours)))

    def _take(self, path: Path) -> Path:
        self._claimed.add(os.path.realpath(path))
        self._folded.add(str(path).casefold())
        return path

    def _refusal(self, path: Path, is_ours: IsOurs) -> DartlitError | None:
        if not can_name_a_file(str(path)):
            return DartlitError(f"cannot write {path}: no file can have that name")
        if path.is_char_device():  # such as /dev/null, which holds nothing to lose
            return None
        if _identity(path) in self._inputs or os.path.realpath(path) in self._claimed:
            return UsageError(f"writing {path} would overwrite another file of this command")
        if path.is_dir():
            return DartlitError(f"cannot write {path}: it is a folder")
        # An empty file is what `mktemp` leaves.
        if path.is_file() and path.stat().st_size and not is_ours(path):
            return DartlitError(
                f"{path} exists already, and is not this command's to replace: move it, or write elsewhere"
            )
        return None


def _identity(path: Path) -> object:
    """The same for every name of a file: through links, and in any case that the file system takes."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path.absolute()
    # Some network drives number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
