"""`labels.json`: one object of rows, keyed by row id."""

import json
import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from pydantic import ValidationInfo, field_validator

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.label_file import JsonObject, Number, Stored, parse, read_json
from dartlit.data.labels.rows import (
    FRACTION_RANGE,
    MISSING_POINTS,
    BadRow,
    Crop,
    Point,
    Row,
    SplitName,
    split_named,
)
from dartlit.domain.homography import check_calibration
from dartlit.errors import DartlitError

Entries = list[tuple[str, Any]]


class _StoredRow(Stored):
    img_folder: str
    img_name: str
    xy: list[tuple[Number, Number] | None]
    bbox: tuple[Number, Number, Number, Number] | None = None
    split: SplitName | None = None
    labelled_by: str | None = None

    @field_validator("img_folder", "img_name")
    @classmethod
    def _with_forward_slashes(cls, path: str, field: ValidationInfo) -> str:
        if b"\0" in os.fsencode(path):
            raise ValueError("no file's name holds a NUL character")
        plain = str(PurePosixPath(path.replace("\\", "/")))
        if plain == "." and field.field_name == "img_name":
            raise ValueError("it names no file")
        return "" if plain == "." else plain

    @field_validator("split", mode="before")
    @classmethod
    def _with_our_spelling(cls, split: object) -> object:
        if not isinstance(split, str):
            return split
        return split_named(split) or split.strip() or None


def read_labels(path: Path, any_points: bool = False) -> tuple[list[Row], list[BadRow]]:
    """Returns the good rows, ordered by name and then folder, and the bad ones.

    With `any_points`, a row is not bad for having four points that cannot be a board.
    """
    return parse_rows(entries_of(read_json(path), path), any_points)


def entries_of(document: object, path: Path) -> Entries:
    if not isinstance(document, JsonObject | list):
        raise DartlitError(f"{path} must hold an object of rows, keyed by row id")
    if not document:
        raise DartlitError(f"{path} holds no rows")
    if isinstance(document, JsonObject):
        return document.pairs
    return [(str(index), row) for index, row in enumerate(document)]


def parse_rows(entries: Entries, any_points: bool = False) -> tuple[list[Row], list[BadRow]]:
    rows: dict[str, Row] = {}
    bad = []
    seen_ids = set()
    for row_id, fields in entries:
        try:
            if row_id in seen_ids:
                raise ValueError("its id is repeated")
            seen_ids.add(row_id)
            row = _parse_row(row_id, fields)
            if None not in row.calibration and not any_points:
                check_calibration(np.array(row.calibration))
            if row.path in rows:
                raise ValueError(f"row {rows[row.path].id} already labels this image")
            rows[row.path] = row
        except ValueError as error:
            bad.append(BadRow(row_id, stated_path(fields), str(error)))
    return sorted(rows.values(), key=lambda row: (row.name, row.folder)), bad


def write_labels(path: Path, rows: Iterable[Row]) -> None:
    write_atomically(path, labels_text((row.id, fields_of(row)) for row in rows).encode())


def fields_of(row: Row) -> dict[str, object]:
    xy = [list(point or (0, 0)) for point in row.calibration + row.tips]
    fields = {"img_folder": row.folder, "img_name": row.name, "bbox": row.crop and list(row.crop), "xy": xy}
    fields |= {"split": row.split, "labelled_by": row.labelled_by}
    return {key: value for key, value in fields.items() if value is not None}


def labels_text(entries: Iterable[tuple[str, object]]) -> str:
    lines = [f"{json.dumps(row_id)}: {json.dumps(fields)}" for row_id, fields in entries]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _parse_row(row_id: str, fields: object) -> Row:
    stored = parse(_StoredRow, fields)
    if 0 < len(stored.xy) < 4:
        raise ValueError(f"xy must start with the 4 calibration points, and holds only {len(stored.xy)}")
    points: list[Point | None] = [
        None if point in MISSING_POINTS else point for point in stored.xy or [None] * 4
    ]
    low, high = FRACTION_RANGE
    for index, point in enumerate(points):
        if point and not (low <= min(point) and max(point) <= high):
            raise ValueError(f"xy[{index}] is {list(point)}: points are fractions of the image, not pixels")
    crop = stored.bbox and Crop(*stored.bbox)
    # Arrays of a fixed size pad the darts with missing points too.
    tips = tuple(point for point in points[4:] if point)
    folder, name = stored.img_folder, stored.img_name
    return Row(row_id, folder, name, tuple(points[:4]), tips, crop, stored.split, stored.labelled_by)


def stated_path(fields: object) -> str | None:
    stated = fields if isinstance(fields, dict) else {}
    parts = [stated.get(key) for key in ("img_folder", "img_name")]
    return "/".join(str(part) for part in parts if part and isinstance(part, str | int)) or None
