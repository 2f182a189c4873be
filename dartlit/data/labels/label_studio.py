"""Label Studio's exports, JSON and JSON-MIN, and the tasks and config that it imports."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from pydantic import Field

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
    original_width: float | None = None
    original_height: float | None = None


class _Shape(Stored):
    """In percent of the image."""

    x: Number
    y: Number
    width: Number = 0
    height: Number = 0
    radius_x: Number = Field(0, alias="radiusX")
    radius_y: Number = Field(0, alias="radiusY")
    rotation: Number = 0
    keypointlabels: list[str] = []  # noqa: RUF012
    rectanglelabels: list[str] = []  # noqa: RUF012
    ellipselabels: list[str] = []  # noqa: RUF012


class _ModelPoints(Stored):
    marks: list[tuple[str, tuple[float, float]]]


def read_label_studio(tasks: Sequence[Any], path: Path) -> MarkedSet:
    found = MarkedSet(files=[path])
    for index, records in _by_task(tasks).items():
        stated = records[0] if isinstance(records[0], dict) else {}
        row_id, name = str(stated.get("id", index)), None
        try:
            task = parse(_Task, _from_min(records) if _is_min(stated) else records[0])
            data = parse(_Data, task.data)
            name = data.photo_name or _image_name(task.data)
            annotations = [parse(_Annotation, fields) for fields in task.annotations]
            kept = [annotation for annotation in annotations if not annotation.was_cancelled]
            # The last of the best: ground truth, then the newest.
            chosen = max(
                reversed(kept),
                key=lambda annotation: (annotation.ground_truth, annotation.updated_at or ""),
                default=None,
            )
            prediction = _prediction(task, chosen)
            predicted = (
                _model_points(data) if data.model_points else prediction and _marks_of(prediction.result)
            )
            if chosen:
                marks, labelled_by = _marks_of(chosen.result), _who_labelled(chosen, predicted or [])
            elif predicted and not annotations:
                marks, labelled_by = predicted, MODEL_LABELLED
            else:
                found.left_out["tasks that were skipped, or have no labels yet"] += 1
                continue
            places = [path.parent / folder / name for folder in ("", "images")]
            places = [Path(data.photo), *places] if data.photo else places
            split, size = split_named(data.split or ""), _size_of(chosen or prediction)
            found.images.append(MarkedImage(row_id, name, places, marks, split, labelled_by, size))
            found.left_out["annotations of a task that has a newer one, or ground truth"] += len(kept[1:])
        except ValueError as error:
            found.bad.append(BadRow(row_id, name, str(error)))
    return found


def _is_min(record: object) -> bool:
    return isinstance(record, dict) and bool(record) and "data" not in record


def _by_task(records: Sequence[Any]) -> dict[int, list[Any]]:
    """By the index of its first record. JSON-MIN repeats a task for each of its annotations."""
    firsts: dict[str, int] = {}
    tasks = defaultdict(list)
    for index, record in enumerate(records):
        first = index
        if _is_min(record) and "id" in record:
            with suppress(ValueError):
                first = firsts.setdefault(f"{record['id']} {_image_name(record)}", index)
        tasks[first].append(record)
    return tasks


def _from_min(records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """JSON-MIN has the data and the shapes side by side, and the newest annotation first."""
    annotations = []
    for record in reversed(records):
        parse(_Data, record)
        shapes = [shape for value in record.values() if isinstance(value, list) for shape in value]
        if shapes or record.get("annotation_id"):
            result = [(shape if isinstance(shape, dict) else {}) | {"value": shape} for shape in shapes]
            annotations.append({"result": result, "updated_at": record.get("updated_at")})
    return {"data": records[0], "annotations": annotations}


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


def _who_labelled(annotation: _Annotation, predicted: Sequence[Mark]) -> str | None:
    origins = {parse(_Region, region).origin for region in annotation.result}
    untouched = _same(_marks_of(annotation.result), predicted) if predicted else origins == {"prediction"}
    return f"{MODEL_LABELLED}, submitted unchanged" if untouched else None


def _model_points(data: _Data) -> list[Mark]:
    return [Mark(*mark) for mark in parse(_ModelPoints, {"marks": json.loads(data.model_points or "")}).marks]


def _prediction(task: _Task, annotation: _Annotation | None) -> _Annotation | None:
    # An export may hold only their ids.
    for prediction in (annotation and annotation.prediction, *reversed(task.predictions)):
        if isinstance(prediction, dict) and prediction:
            return parse(_Annotation, prediction)
    return None


def _size_of(annotation: _Annotation | None) -> tuple[float, float] | None:
    regions = (parse(_Region, region) for region in (annotation.result if annotation else []))
    sizes = ((region.original_width or 0, region.original_height or 0) for region in regions)
    return next((size for size in sizes if min(size) > 0), None)


def _same(first: Sequence[Mark], second: Sequence[Mark]) -> bool:
    return len(first) == len(second) and all(
        any(name == other and point and its and math.dist(point, its) < _UNMOVED for other, its, _ in second)
        for name, point, _ in first
    )


def _marks_of(regions: Sequence[Any]) -> list[Mark]:
    marks = []
    for value in (parse(_Region, region).value for region in regions):
        if not isinstance(value, dict):
            continue
        if not value.keys() & set(_LABEL_KEYS):
            # Under names of their own, so that they are reported.
            kinds = [key for key in value if key.endswith("labels")]
            marks += [Mark(f"{value[kind]} ({kind})", None) for kind in kinds]
            continue
        shape = parse(_Shape, value)
        x, y, size = shape.x, shape.y, (shape.radius_x / 50, shape.radius_y / 50)
        if shape.rectanglelabels:
            if shape.rotation:
                raise ValueError(f"the box of {shape.rectanglelabels[0]!r} is rotated")
            x, y = x + shape.width / 2, y + shape.height / 2
            size = shape.width / 100, shape.height / 100
        marks += [Mark(name, (x / 100, y / 100), size) for key in _LABEL_KEYS for name in getattr(shape, key)]
    return marks


def make_task(image: MarkedImage, preview: str, certainty: float) -> dict[str, Any]:
    """`preview` is relative to the folder from which Label Studio serves local files."""
    width, height = image.size or (0, 0)
    points = [(name, point) for name, point, _ in image.marks if point]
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
        for index, (name, (x, y)) in enumerate(points)
    ]
    data = {
        "image": f"/data/local-files/?d={quote(preview)}",
        "photo": str(image.places[0]),
        "photo_name": image.path,
        # Data is the one part of a task that every export gives back.
        "model_points": json.dumps(points),
        "dartlit_version": 1,
    }
    # One name for every model: a project shows only the predictions that are named as its first were.
    prediction = {"model_version": "dartlit", "score": certainty, "result": result}
    return {"data": data, "predictions": [prediction]}
