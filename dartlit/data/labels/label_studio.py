"""Label Studio's exports, JSON and JSON-MIN, and the tasks and config that it imports."""

import json
import logging
import math
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from dartlit.data.labels.label_file import Number, Stored, parse
from dartlit.data.labels.marks import Mark, MarkedImage, MarkedSet, forward_slashes
from dartlit.data.labels.rows import MODEL_LABELLED, BadRow, split_named

CONFIG = """\
<View>
  <Header size="5" value="Drag each point to its place. The four on the board lie on the outer edge of the \
double ring, at the wire that their hint names. A dart is marked where it enters the board."/>
  <KeyPointLabels name="points" toName="image" strokeWidth="2" opacity="0.9">
    <Label value="dart" hint="the tip" background="#ff3cff"/>
    <Label value="cal_top" hint="between 5 and 20" background="#00c8ff"/>
    <Label value="cal_bottom" hint="between 17 and 3" background="#ffb000"/>
    <Label value="cal_left" hint="between 8 and 11" background="#3cdc3c"/>
    <Label value="cal_right" hint="between 13 and 6" background="#ff5030"/>
  </KeyPointLabels>
  <Image name="image" value="$image" zoom="true" zoomControl="true" maxWidth="100%"/>
</View>
"""
_LABEL_KEYS = ("keypointlabels", "rectanglelabels", "ellipselabels")
# In fractions. The editor stores a point that it has only shown with other last digits.
_UNMOVED = 1e-5

logger = logging.getLogger(__name__)


class _Data(Stored):
    # Of our own tasks: the original, its path under the folder of photos, and what the model said.
    photo: str | None = None
    photo_name: str | None = None
    model_points: str | None = None
    split: str | None = None


class _Task(Stored):
    data: Any
    annotations: list[Any] = []  # noqa: RUF012
    predictions: list[Any] = []  # noqa: RUF012


class _Annotation(Stored):
    result: list[Any]
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None
    prediction: Any = None


class _Region(Stored):
    value: Any = None
    origin: str | None = None


class _Shape(Stored):
    """In percent of the image."""

    x: Number
    y: Number
    width: Number = 0
    height: Number = 0
    rotation: Number = 0
    keypointlabels: list[str] = []  # noqa: RUF012
    rectanglelabels: list[str] = []  # noqa: RUF012
    ellipselabels: list[str] = []  # noqa: RUF012


class _ModelPoints(Stored):
    marks: list[tuple[str, tuple[float, float]]]


def read_label_studio(tasks: Sequence[Any], path: Path) -> MarkedSet:
    found, unlabelled = MarkedSet(files=[path]), 0
    for index, task in enumerate(tasks):
        stated = task if isinstance(task, dict) else {}
        row_id, name = str(stated.get("id", index)), None
        try:
            task = parse(_Task, task if "data" in stated or not stated else _from_min(task))
            data = parse(_Data, task.data)
            name = data.photo_name or _image_name(task.data)
            if (labels := _labels_of(task, data)) is None:
                unlabelled += 1
                continue
            places = [path.parent / folder / name for folder in ("", "images")]
            places = [Path(data.photo), *places] if data.photo else places
            marks, labelled_by = labels
            split = split_named(data.split or "")
            found.images.append(MarkedImage(row_id, name, places, marks, split, labelled_by))
        except ValueError as error:
            found.bad.append(BadRow(row_id, name, str(error)))
    if unlabelled:
        logger.warning("Leaving out %d tasks that were skipped, or have no labels yet", unlabelled)
    return found


def _from_min(task: dict[str, Any]) -> dict[str, Any]:
    """JSON-MIN has the data and the shapes side by side."""
    parse(_Data, task)
    shapes = [shape for value in task.values() if isinstance(value, list) for shape in value]
    done = bool(shapes or task.get("annotation_id"))
    return {"data": task, "annotations": [{"result": [{"value": shape} for shape in shapes]}] * done}


def _image_name(data: dict[str, Any]) -> str:
    addresses = [data.get(key) for key in ("image", "img", "image_url", *data)]
    address = next((text for text in addresses if isinstance(text, str) and PurePosixPath(text).suffix), None)
    if not address:
        raise ValueError("its data names no image")
    if "://" not in address and not address.startswith("/data/"):
        return forward_slashes(address)
    parts = urlsplit(address)
    if local := parse_qs(parts.query.replace("+", "%2B")).get("d"):
        return forward_slashes(local[0])
    return unquote(parts.path.rpartition("/")[2] if "/data/upload/" in parts.path else parts.path.lstrip("/"))


def _labels_of(task: _Task, data: _Data) -> tuple[list[Mark], str | None] | None:
    """The marks, and who made them."""
    annotations = [parse(_Annotation, fields) for fields in task.annotations]
    kept = [annotation for annotation in annotations if not annotation.was_cancelled]
    # The last of the best: ground truth, then the newest.
    chosen = max(reversed(kept), key=lambda own: (own.ground_truth, own.updated_at or ""), default=None)
    predicted = _predicted(task, data, chosen)
    if not chosen:
        return (predicted, MODEL_LABELLED) if predicted and not annotations else None
    marks = _marks_of(chosen.result)
    origins = {parse(_Region, region).origin for region in chosen.result}
    untouched = _same(marks, predicted) if predicted else origins == {"prediction"}
    return marks, f"{MODEL_LABELLED}, submitted unchanged" if untouched else None


def _predicted(task: _Task, data: _Data, annotation: _Annotation | None) -> list[Mark]:
    if data.model_points:
        return [Mark(*mark) for mark in parse(_ModelPoints, {"marks": json.loads(data.model_points)}).marks]
    # An export may hold only their ids.
    for prediction in (annotation and annotation.prediction, *reversed(task.predictions)):
        if isinstance(prediction, dict) and prediction:
            return _marks_of(parse(_Annotation, prediction).result)
    return []


def _same(first: Sequence[Mark], second: Sequence[Mark]) -> bool:
    return len(first) == len(second) and all(
        any(name == other and math.dist(point, its) < _UNMOVED for other, its in second)
        for name, point in first
    )


def _marks_of(regions: Sequence[Any]) -> list[Mark]:
    marks = []
    for value in (parse(_Region, region).value for region in regions):
        if not isinstance(value, dict):
            continue
        if not value.keys() & set(_LABEL_KEYS):
            # Under names of their own, so that they are reported.
            kinds = [key for key in value if key.endswith("labels")]
            marks += [Mark(f"{value[kind]} ({kind})", (0, 0)) for kind in kinds]
            continue
        shape = parse(_Shape, value)
        x, y = shape.x, shape.y
        if shape.rectanglelabels:
            if shape.rotation:
                raise ValueError(f"the box of {shape.rectanglelabels[0]!r} is rotated")
            x, y = x + shape.width / 2, y + shape.height / 2
        marks += [Mark(name, (x / 100, y / 100)) for key in _LABEL_KEYS for name in getattr(shape, key)]
    return marks


def make_task(image: MarkedImage, preview: str, certainty: float) -> dict[str, Any]:
    """`preview` is relative to the folder from which Label Studio serves local files."""
    width, height = image.size or (0, 0)
    result = [
        {
            "id": f"point{index}",
            "type": "keypointlabels",
            "from_name": "points",
            "to_name": "image",
            "original_width": width,
            "original_height": height,
            "image_rotation": 0,
            "value": {"x": 100 * x, "y": 100 * y, "width": 0.3, "keypointlabels": [name]},
        }
        for index, (name, (x, y)) in enumerate(image.marks)
    ]
    data = {
        "image": f"/data/local-files/?d={quote(preview)}",
        "photo": str(image.places[0]),
        "photo_name": image.path,
        # Data is the one part of a task that every export gives back.
        "model_points": json.dumps(image.marks),
        "dartlit_version": 1,
    }
    # One name for every model: a project shows only the predictions that are named as its first were.
    prediction = {"model_version": "dartlit", "score": certainty, "result": result}
    return {"data": data, "predictions": [prediction]}
