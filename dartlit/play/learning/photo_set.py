"""`photos/` in a home: an ordinary labelled set, whose rows follow the games until a person edits them."""

import logging
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.json_file import fields_of
from dartlit.data.labels.rows import Row
from dartlit.data.labels.shared_file import LabelsFile, checksum
from dartlit.domain.board import Board
from dartlit.errors import DartlitError
from dartlit.play.games.records import Picture
from dartlit.play.games.store import Store
from dartlit.play.home import RESERVE_BYTES
from dartlit.play.learning.picture_labels import is_corrected, label_of

_AT_THE_LIMIT = "corrected ones fill the limit, and they are never deleted. Raise it under Model"

logger = logging.getLogger(__name__)


class PhotoSet:
    def __init__(self, folder: Path, store: Store, board: Board) -> None:
        """It writes nothing until `sync`."""
        self.folder, self._store, self.board = folder, store, board
        self._labels = LabelsFile(folder / "labels.json")
        self.stale = set(store.pictures)  # those whose label may have changed
        self.rows: dict[int, Row] = {}
        self.corrected: set[int] = set()
        self.file_bytes = sum(map(_bytes_of, store.pictures.values()))
        self.unsaved = 0
        self._save_error: str | None = None
        self._sync_error: str | None = None

    @property
    def problem(self) -> str | None:
        return self._sync_error or self._save_error

    def save(self, picture: Picture, jpeg: bytes) -> None:
        try:
            if shutil.disk_usage(self.folder.parent).free < RESERVE_BYTES:
                raise DartlitError("the disk is full")
            write_atomically(self.folder / picture.path, jpeg)
        except (DartlitError, OSError) as error:
            self.unsaved += 1
            self._save_error = self._warn(f"Pictures are not being saved: {error}.")
        else:
            self.put(replace(picture, file_bytes=len(jpeg)))
            self._save_error = None

    def put(self, picture: Picture) -> None:
        self.file_bytes += _bytes_of(picture) - _bytes_of(self._store.pictures.get(picture.id))
        self._store.put_picture(picture)
        self.stale.add(picture.id)

    def over_limit(self, most_megabytes: int) -> list[Picture]:
        """Those that would be deleted: the oldest that nobody has corrected."""
        excess, doomed = self.file_bytes - most_megabytes * 1e6, []
        for picture in self._store.pictures.values():
            if excess <= 0:
                break
            if picture.id not in self.corrected and not picture.is_missing:
                doomed.append(picture)
                excess -= picture.file_bytes
        return doomed

    def sync(self) -> None:
        """Brings `labels.json` up to date, and keeps to the limit. After a failure it tries again."""
        try:
            with self._labels.editing() as was_edited:
                if was_edited:
                    self.stale = set(self._store.pictures)
                stale = [self._store.pictures[number] for number in sorted(self.stale)]
                present = {picture.id for picture in stale if (self.folder / picture.path).is_file()}
                # A row that went with its whole file, or with a folder that was moved, was not deleted.
                restores = not self._labels.exists or any(p.is_missing and p.id in present for p in stale)
                pictures = [self._relabel(picture, picture.id in present, restores) for picture in stale]
                doomed = self.over_limit(self._store.settings.most_megabytes)
                for picture in doomed:
                    self._labels.put(picture.path, None)
        except (DartlitError, OSError) as error:
            self._sync_error = self._warn(f"Labels are not being saved: {error}.")
            return
        for picture in pictures:
            self.put(picture)
        for picture in doomed:
            self._delete(picture)
        if doomed and doomed[-1].id == self._store.settings.last_id:
            self._save_error = self._warn(f"Pictures are not being saved: {_AT_THE_LIMIT}.")
        self.stale, self._sync_error = set(), None

    def clear(self) -> None:
        """Photos that a person has put beside the games' stay, with their rows."""
        with self._labels.editing():
            for picture in list(self._store.pictures.values()):
                self._delete(picture)
            # A kill between a file and its record leaves a picture that nothing names.
            for folder in self.folder.glob("game-*"):
                if _is_of_a_game(folder.name):
                    shutil.rmtree(folder)
            for path in filter(_is_of_a_game, self._labels.paths()):
                self._labels.put(path, None)
        self._save_error = None

    def _relabel(self, picture: Picture, is_present: bool, restores: bool) -> Picture:
        """Returns its record as it will be once the file is written."""
        game, found = self._store.games[picture.game], self._labels.fields(picture.path)
        label = label_of(picture, game, self.board)
        wanted = fields_of(label) | {"game": picture.game, "visit": picture.visit + 1} if label else None
        if found is None:
            is_edited = picture.is_edited or (picture.checksum is not None and is_present and not restores)
        else:
            is_edited = found != wanted and (picture.is_edited or checksum(found) != picture.checksum)
        picture = replace(picture, is_missing=not is_present, is_edited=is_edited)
        if not is_edited and (is_present or found):
            self._labels.put(picture.path, wanted if is_present else None, picture.id)
            picture = replace(picture, checksum=checksum(self._labels.fields(picture.path)))
        self.rows.pop(picture.id, None)
        if is_present and (row := self._labels.row(picture.path)):
            self.rows[picture.id] = row if row.split else replace(row, split=picture.split)
        self.corrected.discard(picture.id)
        if (is_edited and found) or is_corrected(picture, game):
            self.corrected.add(picture.id)
        return picture

    def _delete(self, picture: Picture) -> None:
        self.file_bytes -= _bytes_of(self._store.pictures[picture.id])
        self._store.drop_picture(picture)
        self.rows.pop(picture.id, None)
        self.corrected.discard(picture.id)
        self.stale.discard(picture.id)
        file = self.folder / picture.path
        with suppress(OSError):  # its folders go with their last picture
            file.unlink(missing_ok=True)
            file.parent.rmdir()
            file.parent.parent.rmdir()

    def _warn(self, problem: str) -> str:
        if not self.problem:
            logger.warning("Warning: %s", problem)
        return problem


def _bytes_of(picture: Picture | None) -> int:
    return picture.file_bytes if picture and not picture.is_missing else 0


def _is_of_a_game(path: str) -> bool:
    return bool(re.match(r"game-\d+(/|$)", path))
