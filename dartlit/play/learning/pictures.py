"""`photos/` in a home: the pictures of its games, as an ordinary labelled set."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.json_file import fields_of, labels_text
from dartlit.data.labels.rows import Row
from dartlit.domain.board import Board
from dartlit.errors import DartlitError
from dartlit.media.encode import encode_image
from dartlit.play.cameras.rig import Crop
from dartlit.play.games.game import Game
from dartlit.play.games.records import Picture
from dartlit.play.games.store import Store
from dartlit.play.learning.picture_labels import label_of

PHOTOS = "photos"
# Left on the disk for the games.
_RESERVE_BYTES = 50_000_000
# Kept in memory whatever becomes of their files, so that a tip can always be moved.
_RECENT = 48
_VALIDATES_EVERY = 4

logger = logging.getLogger(__name__)


class Pictures:
    def __init__(self, folder: Path, store: Store, board: Board) -> None:
        self.folder, self._store, self._board = folder, store, board
        self.trouble: str | None = None
        self.rows: dict[int, Row] = {}
        self._recent: dict[int, tuple[Picture, bytes]] = {}
        self._written: dict[int, Row] | None = None
        for picture in list(store.pictures.values()):
            if not self._file_of(picture).is_file():
                self._drop(picture)
        self._relabel(list(store.pictures.values()))

    @property
    def megabytes(self) -> float:
        return sum(picture.file_bytes for picture in self._store.pictures.values()) / 1e6

    def add(
        self, game: Game, crops: Sequence[Crop], darts: tuple[int, ...], keep: bool, asked_for: bool = False
    ) -> None:
        """Of the visit that is being thrown. `keep` is whether they are fit to learn from."""
        visit, moment = len(game.visits) - 1, self._store.new_id()
        keep = keep and self._store.settings.keep_pictures and bool(crops)
        validates = keep and self._validates(game, visit)
        for camera, image, calibration in crops:
            points = tuple((x, y) for x, y in calibration.round(5).tolist())
            number, jpeg = self._store.new_id(), encode_image(image)
            picture = Picture(number, moment, game.id, visit, camera, points, darts, validates, asked_for)
            self._recent = dict([*self._recent.items(), (number, (picture, jpeg))][-_RECENT:])
            if keep:
                self._save(replace(picture, file_bytes=len(jpeg)), jpeg)

    def of_game(self, game: Game) -> list[Picture]:
        """In the order in which they were taken."""
        known = {number: picture for number, (picture, _) in self._recent.items()} | self._store.pictures
        return sorted((own for own in known.values() if own.game == game.id), key=lambda own: own.id)

    def jpeg(self, number: int) -> bytes | None:
        if number in self._recent:
            return self._recent[number][1]
        with suppress(KeyError, OSError):
            return self._file_of(self._store.pictures[number]).read_bytes()
        return None

    def update(self) -> None:
        """After any change to the latest game, or to the limit."""
        game = self._store.game
        self._relabel([own for own in self._store.pictures.values() if game and own.game == game.id])

    def clear(self) -> None:
        self._recent = {}
        for picture in list(self._store.pictures.values()):
            self._drop(picture)
        # A kill between a file and its record leaves a picture that nothing names.
        for folder in self.folder.glob("game-*"):
            shutil.rmtree(folder)

    def _relabel(self, pictures: Sequence[Picture]) -> None:
        for picture in pictures:
            if row := label_of(picture, self._store.games[picture.game], self._board):
                self.rows[picture.id] = row
            else:
                self.rows.pop(picture.id, None)
        self._trim()
        if self.rows != self._written:
            try:
                self._write_labels()
            except (DartlitError, OSError) as error:
                self._report(str(error))

    def _write_labels(self) -> None:
        path, pictures = self.folder / "labels.json", self._store.pictures
        entries = [
            (row.id, fields_of(row) | {"game": pictures[number].game, "visit": pictures[number].visit + 1})
            for number, row in sorted(self.rows.items())
        ]
        if entries:
            write_atomically(path, labels_text(entries).encode())
        else:
            path.unlink(missing_ok=True)
        self._written = dict(self.rows)

    def _validates(self, game: Game, visit: int) -> bool:
        for picture in reversed(self._store.pictures.values()):
            if (picture.game, picture.visit) == (game.id, visit):
                return picture.validates
        self._store.change(pictured_visits=self._store.settings.pictured_visits + 1)
        return is_validation_visit(self._store.settings.pictured_visits)

    def _save(self, picture: Picture, jpeg: bytes) -> None:
        try:
            if shutil.disk_usage(self.folder.parent).free < _RESERVE_BYTES:
                raise DartlitError("the disk is full")
            write_atomically(self._file_of(picture), jpeg)
        except (DartlitError, OSError) as error:
            self._report(str(error))
        else:
            self._store.add_picture(picture)
            self.trouble = None

    def _trim(self) -> None:
        excess = (self.megabytes - self._store.settings.most_megabytes) * 1e6
        if excess <= 0:
            return
        corrected = {number for number, row in self.rows.items() if not row.is_model_labelled}
        for picture in sorted(self._store.pictures.values(), key=lambda own: (own.id in corrected, own.id)):
            self._drop(picture)
            if (excess := excess - picture.file_bytes) <= 0:
                return

    def _drop(self, picture: Picture) -> None:
        self._store.drop_picture(picture)
        self.rows.pop(picture.id, None)
        file = self._file_of(picture)
        with suppress(OSError):  # its folders go with their last picture
            file.unlink(missing_ok=True)
            file.parent.rmdir()
            file.parent.parent.rmdir()

    def _report(self, cause: str) -> None:
        if not self.trouble:
            logger.warning("Warning: pictures are not being saved: %s", cause)
        self.trouble = f"Pictures are not being saved: {cause}."

    def _file_of(self, picture: Picture) -> Path:
        return self.folder / picture.folder / picture.name


def is_validation_visit(number: int) -> bool:
    """Counted from 1. The second is one, so that a small set has both splits."""
    return number % _VALIDATES_EVERY == 2
