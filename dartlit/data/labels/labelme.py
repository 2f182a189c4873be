"""labelme's files: one JSON file for each photo."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from dartlit.data.labels.label_file import Number, Stored, parse, read_json
from dartlit.data.labels.marks import Mark, MarkedImage, MarkedSet, forward_slashes, in_fractions
from dartlit.data.labels.rows import BadRow, split_of_path
from dartlit.data.labels.tally import UNLABELLED
from dartlit.errors import DartlitError
from dartlit.media.files import Listing, is_photo


class _Document(Stored):
    shapes: list[Any]
    image_path: str = Field(alias="imagePath", min_length=1)
    width: Number = Field(alias="imageWidth")
    height: Number = Field(alias="imageHeight")


class _Shape(Stored):
    label: str
    points: list[tuple[Number, Number]] = Field(min_length=1)
    shape_type: str | None = None


def is_labelme(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def holds_labelme(listing: Listing) -> bool:
    for file in filter(_is_json, listing.files):
        with suppress(DartlitError):
            if is_labelme(read_json(file)):
                return True
    return False


def read_labelme(folder: Path, listing: Listing) -> MarkedSet:
    found, photos = MarkedSet(), {file.with_suffix(""): file for file in listing.files if is_photo(file)}
    found.account_for(listing)
    for file in filter(_is_json, listing.files):
        name, beside = file.relative_to(folder), photos.pop(file.with_suffix(""), None)
        try:
            document = read_json(file)
            if not beside and not is_labelme(document):
                found.left_out["JSON files that are not labelme's"] += 1
                continue
            found.files.append(file)
            found.images.append(_marked(parse(_Document, document), folder, name, beside))
        except (ValueError, DartlitError) as error:
            found.bad.append(BadRow(name.as_posix(), None, str(error)))
    # labelme can keep its files in a folder of their own.
    named = {Path(image.path).name for image in found.images}
    found.left_out[UNLABELLED] += sum(photo.name not in named for photo in photos.values())
    return found


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _marked(document: _Document, folder: Path, file: Path, beside: Path | None) -> MarkedImage:
    stated, size = file.parent / forward_slashes(document.image_path), (document.width, document.height)
    # A photo and its file that were renamed together still state the old name.
    places = [beside, folder / stated] if beside and beside.stem != stated.stem else [folder / stated]
    marks = [mark for shape in document.shapes for mark in _marks_of(parse(_Shape, shape))]
    name, split = file.as_posix(), split_of_path(file.as_posix())
    return MarkedImage(name, stated.as_posix(), places, in_fractions(marks, *size), split, size=size)


def _marks_of(shape: _Shape) -> list[Mark]:
    kind = (shape.shape_type or "polygon").strip().lower()
    if kind in ("point", "points"):
        return [Mark(shape.label, point) for point in shape.points]
    if kind == "circle":
        diameter = 2 * math.dist(shape.points[0], shape.points[-1])
        return [Mark(shape.label, shape.points[0], (diameter, diameter))]
    if kind in ("rectangle", "oriented_rectangle", "polygon"):
        return [Mark.around(shape.label, [value for point in shape.points for value in point])]
    if kind in ("line", "linestrip", "mask"):
        # A name of its own, so that it is reported.
        return [Mark(f"{shape.label} ({kind})", None)]
    raise ValueError(f"labelme has no shape_type {shape.shape_type!r}")
