"""COCO's boxes and keypoints."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat

from dartlit.data.labels.label_file import Stored, parse
from dartlit.data.labels.marks import (
    BOX_SIZE,
    CLASS_NAMES,
    Mark,
    MarkedImage,
    MarkedSet,
    forward_slashes,
    in_fractions,
)
from dartlit.data.labels.roles import role_of
from dartlit.data.labels.rows import BadRow, Row, split_in, split_named
from dartlit.errors import DartlitError

_OUR_INFO = {"description": "Written by dartlit"}


class _Document(Stored):
    images: list[Any]
    annotations: list[Any]
    categories: list[Any]
    info: Any = None


class _Category(Stored):
    id: str
    name: str
    keypoints: list[str] | None = None


class _Image(Stored):
    id: str
    file_name: str
    width: PositiveFloat
    height: PositiveFloat
    # Ours: COCO has a file for each split, and does not say who labelled.
    split: str | None = None
    labelled_by: str | None = None


class _Owned(Stored):
    image_id: str


class _Annotation(Stored):
    category_id: str
    # Not strict: some exporters quote their numbers.
    bbox: list[float] | None = None
    keypoints: list[float] | None = None


def read_coco(fields: object, path: Path) -> MarkedSet:
    annotations = defaultdict(list)
    try:
        document = parse(_Document, fields)
        categories = {
            category.id: category for category in (parse(_Category, c) for c in document.categories)
        }
        if len(categories) < len(document.categories):
            raise ValueError("two categories have the same id")
        for annotation in document.annotations:
            # A plain copy, so that a repeated key is laid at its image's door.
            owner = parse(_Owned, dict(annotation) if isinstance(annotation, dict) else annotation)
            annotations[owner.image_id].append(annotation)
    except ValueError as error:
        raise DartlitError(f"{path} is not a COCO file: {error}") from error

    found, seen = MarkedSet(files=[path]), set()
    found.classes = [category.name for category in categories.values() if _is_ours(category)]
    found.poses = {
        kind.name: kind.keypoints for kind in categories.values() if kind.keypoints and kind.keypoints[1:]
    }
    for index, entry in enumerate(document.images):
        stated = entry if isinstance(entry, dict) else {}
        try:
            image = parse(_Image, entry)
            if image.id in seen:
                raise ValueError("its id is repeated")
            seen.add(image.id)
            marks = [
                mark
                for annotation in annotations.pop(image.id, [])
                for mark in _marks_of(annotation, categories)
            ]
            was_looked_at = bool(marks) or document.info == _OUR_INFO
            found.images.append(replace(_marked(image, marks, path), was_looked_at=was_looked_at))
        except ValueError as error:
            annotations.pop(str(stated.get("id")), None)
            found.bad.append(BadRow(str(stated.get("id", index)), stated.get("file_name"), str(error)))
    found.bad += [
        BadRow(key, None, "annotations name this image id, and no image has it") for key in annotations
    ]
    return found


def _is_ours(category: _Category) -> bool:
    """Roboflow declares a parent of all classes, which nothing uses."""
    return not category.keypoints and (role_of(category.name) is not None or category.name.isdigit())


def _marked(image: _Image, marks: list[Mark], path: Path) -> MarkedImage:
    name, subset = forward_slashes(image.file_name), path.stem.rpartition("_")[2]
    split = split_named(image.split or "") or split_in(path.stem) or split_named(path.absolute().parent.name)
    roots = (
        (path.parent, path.parent / "..") if path.absolute().parent.name == "annotations" else (path.parent,)
    )
    places = [root / folder / name for root in roots for folder in ("", "images", subset, f"images/{subset}")]
    size = image.width, image.height
    return MarkedImage(image.id, name, places, in_fractions(marks, *size), split, image.labelled_by, size)


def _marks_of(fields: object, categories: Mapping[str, _Category]) -> list[Mark]:
    annotation = parse(_Annotation, fields)
    if not (category := categories.get(annotation.category_id)):
        raise ValueError(f"category {annotation.category_id} has no name")
    if values := annotation.keypoints:
        names = category.keypoints or [category.name]
        if len(values) != 3 * len(names):
            raise ValueError(
                f"{category.name!r} has {len(names)} keypoints, and {len(values)} numbers for them"
            )
        if len(names) == 1 and (role_of(category.name) or not role_of(names[0])):
            names = [category.name]
        triples = zip(names, values[::3], values[1::3], values[2::3], strict=True)
        return [Mark(name, (x, y)) for name, x, y, labelled in triples if labelled > 0]
    if not annotation.bbox or len(annotation.bbox) != 4:
        raise ValueError(f"a {category.name!r} has neither keypoints nor a bbox of four numbers")
    x, y, width, height = annotation.bbox
    return [Mark(category.name, (x + width / 2, y + height / 2), (abs(width), abs(height)))]


def coco_text(sized_rows: Iterable[tuple[Row, tuple[int, int]]]) -> str:
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for image_id, (row, (width, height)) in enumerate(sized_rows, 1):
        extras = {key: value for key in ("split", "labelled_by") if (value := getattr(row, key))}
        images.append({"id": image_id, "file_name": row.path, "width": width, "height": height, **extras})
        across, down = BOX_SIZE * width, BOX_SIZE * height
        for (x, y), kind in zip(*(part.tolist() for part in row.keypoints), strict=True):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": kind + 1,
                    "bbox": [x * width - across / 2, y * height - down / 2, across, down],
                    "area": across * down,
                    "iscrowd": 0,
                    "segmentation": [],
                }
            )
    categories = [{"id": index, "name": name} for index, name in enumerate(CLASS_NAMES, 1)]
    parts = {"images": images, "annotations": annotations, "categories": categories}
    return json.dumps({"info": _OUR_INFO, "licenses": [], **parts})


def our_images(document: Any) -> dict[str, object] | None:
    """All that a file from `coco_text` says of each image, less its ids. None for any other file."""
    if not isinstance(document, dict) or document.get("info") != _OUR_INFO:
        return None
    try:
        owned = defaultdict(list)
        for annotation in document["annotations"]:
            owned[annotation["image_id"]].append(annotation | {"id": 0, "image_id": 0})
        return {image["file_name"]: (image | {"id": 0}, owned[image["id"]]) for image in document["images"]}
    except (KeyError, TypeError):
        return None
