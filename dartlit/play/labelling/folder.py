"""`dartlit label`: a folder's photos, and its `labels.json` changed one row at a time."""

import hashlib
import math
import os
import threading
from collections import defaultdict
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from dartlit.curation.prelabelling import preview_of
from dartlit.data.labels.rows import ACCEPTED, FRACTION_RANGE, Row
from dartlit.data.labels.shared_file import Fields, LabelsFile, checksum
from dartlit.domain.homography import check_calibration
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.files import is_photo, media_in, why_no_media
from dartlit.media.photo import Photo
from dartlit.play.refusals import RefusedError, UnconfirmedError

EDITED = "edited in dartlit label"
_Fraction: TypeAlias = Annotated[float, Field(ge=FRACTION_RANGE[0], le=FRACTION_RANGE[1])]


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    # The four calibration points and then the tips, or nothing for a photo with no board.
    xy: list[tuple[_Fraction, _Fraction]] = Field(max_length=100)
    revision: int | None = None  # of the row that the page showed
    confirmed: bool = False


class _Change(NamedTuple):
    photo: str
    before: Fields | None
    after: Fields


class Labelling:
    """Photos go by an id that names the same file in every run. Other rows and keys stay as they are."""

    def __init__(self, folder: Path, model: Detector) -> None:
        self.folder, self.model = folder, model
        if not folder.is_dir():
            raise DartlitError(f"there is no folder or video {folder}")
        paths = [file.relative_to(folder).as_posix() for file in media_in(folder) if is_photo(file)]
        if not paths:
            raise DartlitError(f"{folder}: {why_no_media(folder).removesuffix(' or video')}")
        self._labels = LabelsFile(folder / "labels.json")
        self.paths = {self._id_of(path): path for path in self._most_doubtful_first(paths)}
        self._lock, self._model_lock = threading.Lock(), threading.Lock()
        self._changes = defaultdict[str, list[_Change]](list)  # by the browser's tab that made them
        self._guess = cache(self._predict)

    def labelled(self) -> set[str]:
        with self._lock:
            self._labels.refresh()
            return {photo for photo, path in self.paths.items() if _is_done(self._labels.row(path))}

    def points(self, photo: str) -> dict[str, object]:
        """Those of its row, or else the model's."""
        path = self._path_of(photo)
        with self._lock:
            self._labels.refresh()
            row, revision = self._labels.row(path), checksum(self._labels.fields(path))
        xy = self._guess(path) if row is None else _points_of(row)
        return {
            "xy": xy,
            "revision": revision,
            "is_labelled": _is_done(row),
            "is_cut": bool(row and self._is_cut(row)),
        }

    def jpeg(self, photo: str) -> bytes:
        return preview_of(self.folder / self._path_of(photo))[0]

    def save(self, photo: str, edit: Edit, tab: str) -> int | None:
        """Returns the row's new revision."""
        path, xy = self._path_of(photo), [[round(x, 6), round(y, 6)] for x, y in edit.xy]
        if xy:
            check_calibration(np.array(xy[:4]))
        is_guess = edit.revision is None and xy == self._guess(path)
        with self._lock:
            with self._labels.editing():
                row, before = self._labels.row(path), self._labels.fields(path)
                if row and np.array_equal(np.round(_points_of(row), 6), xy):
                    if _is_done(row):
                        return checksum(before)
                    is_guess = True
                if row and self._is_cut(row):
                    raise RefusedError(
                        "This row's points are fractions of its bbox, which this page can't edit."
                    )
                if checksum(before) != edit.revision and not edit.confirmed:
                    details = ["Another tab or program has changed its label since this page showed it."]
                    raise UnconfirmedError("Replace this photo's label?", details, "Replace it")
                *folders, name = PurePosixPath(path).parts
                after = before or {"img_folder": "/".join(folders), "img_name": name}
                after = after | {"xy": xy, "labelled_by": ACCEPTED if is_guess else EDITED}
                self._labels.put(path, after)
            self._changes[tab].append(_Change(photo, before, after))
        return checksum(after)

    def undo(self, tab: str) -> str:
        """Takes back that tab's last change, and returns the photo that it was of."""
        with self._lock:
            if not (changes := self._changes[tab]):
                raise RefusedError("There is nothing to undo.")
            photo, before, after = changes[-1]
            with self._labels.editing():
                if self._labels.fields(self.paths[photo]) != after:
                    changes.pop()
                    raise RefusedError(f"{self.paths[photo]} has been changed elsewhere since, so it stays.")
                self._labels.put(self.paths[photo], before)
            return changes.pop().photo

    def _most_doubtful_first(self, paths: list[str]) -> list[str]:
        """Those with a teacher's row lead. Neighbours often share a doubt, so one stands for them."""
        rows = map(self._labels.row, paths)
        certainties = [math.inf if row is None or row.certainty is None else row.certainty for row in rows]

        def rank(index: int) -> tuple[bool, float]:
            around = range(max(0, index - 1), min(len(paths), index + 2))
            return certainties[index] == math.inf or min(
                around, key=certainties.__getitem__
            ) != index, certainties[index]

        return [paths[index] for index in sorted(range(len(paths)), key=rank)]

    def _id_of(self, path: str) -> str:
        """With the size, as another photo may have taken the name."""
        file = self.folder / path
        size = file.stat().st_size if file.exists() else 0
        return hashlib.sha256(os.fsencode(f"{size} {path}")).hexdigest()[:16]

    def _path_of(self, photo: str) -> str:
        if photo not in self.paths or self._id_of(self.paths[photo]) != photo:
            raise RefusedError(
                "That photo has been moved or replaced. Start dartlit label again, and reload."
            )
        return self.paths[photo]

    def _is_cut(self, row: Row) -> bool:
        """Whether the photo is the original of a row that describes a crop of it."""
        if row.crop is None:
            return False
        (width, height), crop = Photo(self.folder / row.path, 32).size, row.crop
        holds_it = crop.x1 <= width and crop.y1 <= height
        return holds_it and (crop.x1 - crop.x0, crop.y1 - crop.y0) != (width, height)

    def _predict(self, path: str) -> list[list[float]]:
        with self._model_lock:
            found = see(self.model, Photo(self.folder / path, self.model.manifest.input.size))
        if found.prediction.calibration is None:
            return []
        points = np.vstack([found.prediction.calibration, found.prediction.tips]).clip(*FRACTION_RANGE)
        return [[round(x, 6), round(y, 6)] for x, y in points.tolist()]


def _is_done(row: Row | None) -> bool:
    """A teacher's row is only a better guess."""
    return row is not None and row.certainty is None


def _points_of(row: Row) -> list[list[float]]:
    """A calibration point that is not labelled stays at (0, 0), as in the file."""
    return [] if row.is_empty else [list(point or (0.0, 0.0)) for point in row.calibration + row.tips]
