"""The folder that `dartlit play` keeps everything in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dartlit.errors import DartlitError

DATABASE, PHOTOS, MODELS, LAN = "games.db", "photos", "models", "lan"
SETS, UPLOADS = "sets", "uploads"
# Left on the disk for the games.
RESERVE_BYTES = 50_000_000


def next_folder_in(parent: Path, names: Iterable[str]) -> Path:
    """Numbered after all that it holds, and after `names`, which may have been deleted from it."""
    taken = (*names, *(path.name for path in parent.glob("*")))
    return parent / str(max((int(name) for name in taken if name.isdecimal()), default=0) + 1)


@contextmanager
def locked_home(home: Path) -> Iterator[None]:
    database, photos = home / DATABASE, home / PHOTOS
    has_photos = (photos / "labels.json").exists() or any(photos.glob("game-*"))
    if has_photos and not (database.is_file() and database.stat().st_size):
        raise DartlitError(
            f"{database} is missing or empty, so playing would overwrite what {photos} holds: "
            "put the database back, or name another --home"
        )
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(home / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise DartlitError(f"another dartlit play has {home}: stop it, or name another --home") from error
    except OSError as error:
        raise DartlitError(f"cannot use {home} as a home: {error.strerror}") from error
    with lock:
        yield
