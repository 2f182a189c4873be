"""`dartlit label`: a folder's photos, and its `labels.json` changed one row at a time."""

import threading
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from dartlit.common.atomic import write_atomically
from dartlit.curation.prelabelling import preview_of
from dartlit.data.labels.json_file import Entries, entries_of, labels_text, parse_rows
from dartlit.data.labels.label_file import read_json
from dartlit.data.labels.rows import FRACTION_RANGE, MODEL_LABELLED, Row
from dartlit.domain.homography import check_calibration
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.files import is_photo, media_in, why_no_media
from dartlit.media.photo import Photo
from dartlit.play.games.store import STORE_FILE
from dartlit.play.learning.pictures import PHOTOS

ACCEPTED, EDITED = f"{MODEL_LABELLED}, accepted in dartlit label", "edited in dartlit label"
_Fraction: TypeAlias = Annotated[float, Field(ge=FRACTION_RANGE[0], le=FRACTION_RANGE[1])]


class Marks(BaseModel):
    """The four calibration points and then the tips, or nothing for a photo with no board."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    xy: list[tuple[_Fraction, _Fraction]] = Field(max_length=100)


class Labelling:
    """The file is read anew for each change. Other rows and keys stay as they are."""

    def __init__(self, folder: Path, model: Detector) -> None:
        self._folder, self._file, self.model = folder, folder / "labels.json", model
        if not folder.is_dir():
            raise DartlitError(f"{folder} is not a folder")
        if folder.resolve().name == PHOTOS and (folder.resolve().parent / STORE_FILE).exists():
            raise DartlitError(
                f"dartlit play writes {self._file} anew from its games: label a copy of {folder}"
            )
        self.paths = [file.relative_to(folder).as_posix() for file in media_in(folder) if is_photo(file)]
        if not self.paths:
            raise DartlitError(f"{folder}: {why_no_media(folder).removesuffix(' or video')}")
        self._lock, self._model_lock = threading.Lock(), threading.Lock()
        # For each change: the photo, and its entry before it.
        self._undone: list[tuple[int, str, object]] = []
        self._guess = lru_cache(maxsize=None)(self._predict)
        self._rows(self._entries())

    def labelled(self) -> list[bool]:
        rows = self._rows(self._entries())
        return [path in rows for path in self.paths]

    def marks(self, index: int) -> dict[str, object]:
        """Those of its row, or else the model's."""
        entries = self._entries()
        row = self._rows(entries).get(self.paths[index])
        xy = self._guess(index) if row is None else _points_of(row)
        return {"xy": xy, "saved": row is not None, "is_cut": bool(row and self._is_cut(index, row))}

    def jpeg(self, index: int) -> bytes:
        return preview_of(self._folder / self.paths[index])[0]

    def save(self, index: int, marks: Marks) -> None:
        xy = [[round(x, 6), round(y, 6)] for x, y in marks.xy]
        if xy:
            check_calibration(np.array(xy[:4]))
        with self._lock:
            entries, path = self._entries(), PurePosixPath(self.paths[index])
            row, fields = self._rows(entries).get(str(path)), dict(entries)
            if row and np.array_equal(np.round(_points_of(row), 6), xy):
                return
            if row and self._is_cut(index, row):
                raise DartlitError("This row's points are fractions of its bbox, which this page can't edit.")
            key = (
                row.id if row else next(str(own) for own in range(len(fields) + 1) if str(own) not in fields)
            )
            named = {"img_folder": "/".join(path.parts[:-1]), "img_name": path.name}
            labelled_by = ACCEPTED if row is None and xy == self._guess(index) else EDITED
            self._write(fields | {key: fields.get(key, named) | {"xy": xy, "labelled_by": labelled_by}})
            self._undone.append((index, key, fields.get(key)))

    def undo(self) -> int:
        """Returns the photo that it was of."""
        with self._lock:
            if not self._undone:
                raise DartlitError("There is nothing to undo.")
            index, key, earlier = self._undone[-1]
            fields = dict(self._entries()) | {key: earlier}
            self._write({key: own for key, own in fields.items() if own is not None})
            self._undone.pop()
            return index

    def _is_cut(self, index: int, row: Row) -> bool:
        """Whether the photo is the original of a row that describes a crop of it."""
        if row.crop is None:
            return False
        (width, height), crop = Photo(self._folder / self.paths[index], 32).size, row.crop
        holds_it = crop.x1 <= width and crop.y1 <= height
        return holds_it and (crop.x1 - crop.x0, crop.y1 - crop.y0) != (width, height)

    def _predict(self, index: int) -> list[list[float]]:
        with self._model_lock:
            found = see(self.model, Photo(self._folder / self.paths[index], self.model.manifest.input.size))
        if found.prediction.calibration is None:
            return []
        points = np.vstack([found.prediction.calibration, found.prediction.tips]).clip(*FRACTION_RANGE)
        return [[round(x, 6), round(y, 6)] for x, y in points.tolist()]

    def _entries(self) -> Entries:
        document = read_json(self._file) if self._file.exists() else {}
        return [] if document in ({}, []) else entries_of(document, self._file)

    def _rows(self, entries: Entries) -> dict[str, Row]:
        rows, bad = parse_rows(entries, any_points=True)
        if bad:
            raise DartlitError(
                f"{self._file} has a bad {bad[0]}. Mend it first: dartlit check lists them all"
            )
        return {row.path: row for row in rows}

    def _write(self, fields: dict[str, Any]) -> None:
        if fields:
            write_atomically(self._file, labels_text(fields.items()).encode())
        else:
            self._file.unlink(missing_ok=True)


def _points_of(row: Row) -> list[list[float]]:
    """A calibration point that is not labelled stays at (0, 0), as in the file."""
    return [] if row.is_empty else [list(point or (0.0, 0.0)) for point in row.calibration + row.tips]
