"""From files, folders and frames to records. One bad file never stops the rest."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dartlit.domain.selection import Prediction
from dartlit.inference.detector import Detector
from dartlit.inference.record import Record, error_record, make_record
from dartlit.inference.see import see
from dartlit.media.files import holds_video, media_in, why_no_media
from dartlit.media.photo import Photo
from dartlit.media.read import ImageError


class Scored(NamedTuple):
    record: Record
    photo: Photo | None = None
    prediction: Prediction | None = None


def name_of(image: object) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def score_image(model: Detector, image: object, before: Photo | None = None) -> Scored:
    """With an earlier picture, only the darts that it lacks are scored."""
    name = name_of(image)
    try:
        photo = Photo(image, model.manifest.input.size)
        prediction = see(model, photo, before=before).prediction
    except ImageError as error:
        return Scored(error_record(name, error.cause))
    return Scored(make_record(name, prediction, photo.size), photo, prediction)


def files_of(path: str) -> list[str]:
    """A folder's photos and videos, each under the folder's name as it was given. Else the path itself."""
    if not Path(path).is_dir():
        return [path]
    # pathlib would drop a leading "./".
    return [os.path.join(path, file.relative_to(path)) for file in media_in(Path(path))] or [path]  # noqa: PTH118


def score_path(model: Detector, path: str, every: int = 1, before: Photo | None = None) -> Iterator[Scored]:
    for file in files_of(path):
        if Path(file).is_dir():
            yield Scored(error_record(file, why_no_media(Path(file))))
        elif holds_video(Path(file)):
            yield from _score_video(model, file, every, before)
        else:
            yield score_image(model, file, before)


def _score_video(model: Detector, file: str, every: int, before: Photo | None) -> Iterator[Scored]:
    try:
        from dartlit.media.video import read_video

        for index, frame in islice(enumerate(read_video(Path(file))), 0, None, every):
            scored = score_image(model, frame, before)
            scored.record.update({"image": file, "frame": index, "time": frame.time})
            yield scored
    except ImageError as error:
        yield Scored(error_record(file, error.cause))
    except ModuleNotFoundError as error:
        yield Scored(error_record(file, f"video needs the package {error.name}, which is not installed"))
