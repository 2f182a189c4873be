"""What the page brings from elsewhere: files as they arrive, and the labelled folders under `sets/`."""

import os
import shutil
from pathlib import Path, PureWindowsPath

from dartlit.common.atomic import write_atomically
from dartlit.data.datasets.stored_set import LABELS, open_set
from dartlit.data.labels.rows import Row
from dartlit.play.games.records import Brought
from dartlit.play.games.referee import now
from dartlit.play.games.store import Store
from dartlit.play.home import RESERVE_BYTES, next_folder_in
from dartlit.play.refusals import RefusedError

MOST_FILE_BYTES = 200_000_000


class Uploads:
    """One upload at a time, file by file. A new one takes the place of one that was not finished."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.clear()

    def put(self, upload: int, name: str, content: bytes) -> None:
        # Windows' rules are the stricter.
        path = PureWindowsPath(name)
        if (
            path.anchor
            or not path.parts
            or any(":" in part or "\0" in part or not part.strip(". ") for part in path.parts)
        ):
            raise RefusedError(f"A file cannot be called {name!r}.")
        if not (self._folder / str(upload)).exists():
            self.clear()
        if shutil.disk_usage(self._folder.parent).free < RESERVE_BYTES + len(content):
            self.clear()
            raise RefusedError("The disk is full.")
        write_atomically(self._folder.joinpath(str(upload), *path.parts), content)

    def folder_of(self, upload: int) -> Path:
        if not (self._folder / str(upload)).exists():
            raise RefusedError("No file has arrived, or another upload has taken their place.")
        return self._folder / str(upload)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class BroughtSets:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store

    @property
    def sets(self) -> list[Brought]:
        return [own for own in self._store.settings.brought_sets if (self._folder / own.name).is_dir()]

    def folders(self) -> list[Path]:
        return [self._folder / own.name for own in self.sets]

    def add(self, folder: Path, title: str, photos: int) -> None:
        """Moves in a folder that `count_photos` has passed."""
        sets = self._store.settings.brought_sets
        place = next_folder_in(self._folder, [own.name for own in sets])
        self._folder.mkdir(exist_ok=True)
        folder.replace(place)
        self._store.change(brought_sets=(*sets, Brought(place.name, title, now(), photos)))

    def remove(self, name: str) -> None:
        if name not in [own.name for own in self.sets]:
            raise RefusedError("There is no such folder.")
        shutil.rmtree(self._folder / name)
        self._store.change(brought_sets=tuple(own for own in self.sets if own.name != name))


def count_photos(folder: Path) -> int:
    """Refuses a folder that training would."""
    if not (folder / LABELS).is_file():
        raise RefusedError(f"The folder has no {LABELS}. Make one with dartlit label or dartlit convert.")
    stored = open_set(folder / LABELS, None, None)

    def is_inside(row: Row) -> bool:
        return Path(os.path.realpath(stored.images.file_of(row))).is_relative_to(folder.resolve())

    if outside := next((row for row in stored.rows if not is_inside(row)), None):
        raise RefusedError(f"The photo {outside.path} is not in the folder.")
    good, bad = stored.images.check(stored.rows)
    if bad := [*stored.bad, *bad]:
        raise RefusedError(
            f"{len(bad)} of its rows are bad, and dartlit check lists them. The first is {bad[0]}"
        )
    if not good:
        raise RefusedError(f"Its {LABELS} has no rows.")
    return len(good)
