"""`labels.json`: one object of rows, keyed by row id."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from dartlit.atomic import write_atomically
from dartlit.domain.homography import check_calibration
from dartlit.errors import DartlitError
from dartlit.labels.rows import BadRow, Crop, Point, Row, SplitName

# Real labels reach a little outside the crop. This far out, they are in another unit.
_FRACTION_RANGE = (-1.0, 2.0)
_SPLIT_SPELLINGS = {"valid": "val", "validation": "val", "": None}

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class _Pairs(list[tuple[str, Any]]):
    """A JSON object as it was written, so that a repeated key cannot hide a row."""


class _StoredRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    img_folder: str
    img_name: str = Field(min_length=1)
    xy: list[tuple[_Number, _Number] | None]
    bbox: tuple[_Number, _Number, _Number, _Number] | None = None
    split: SplitName | None = None
    labelled_by: str | None = None

    @field_validator("img_folder", "img_name")
    @classmethod
    def _with_forward_slashes(cls, path: str) -> str:
        plain = str(PurePosixPath(path.replace("\\", "/")))
        return "" if plain == "." else plain

    @field_validator("split", mode="before")
    @classmethod
    def _with_our_spelling(cls, split: object) -> object:
        if not isinstance(split, str):
            return split
        return _SPLIT_SPELLINGS.get(split.strip().lower(), split.strip().lower())


def read_labels(path: Path) -> tuple[list[Row], list[BadRow]]:
    """Returns the good rows, ordered by name and then folder, and the bad ones."""
    rows: dict[str, Row] = {}
    bad = []
    seen_ids = set()
    for row_id, fields in _read_entries(path):
        try:
            if row_id in seen_ids:
                raise ValueError("its id is repeated")
            seen_ids.add(row_id)
            row = _parse_row(row_id, fields)
            if row.path in rows:
                raise ValueError(f"row {rows[row.path].id} already labels this image")
            rows[row.path] = row
        except ValueError as error:
            bad.append(BadRow(row_id, _stated_path(fields), _describe(error)))
    return sorted(rows.values(), key=lambda row: (row.name, row.folder)), bad


def write_labels(path: Path, rows: Iterable[Row]) -> None:
    lines = []
    for row in rows:
        xy = [point or (0, 0) for point in row.calibration + row.tips]
        fields = {"img_folder": row.folder, "img_name": row.name, "bbox": row.crop, "xy": xy}
        fields |= {"split": row.split, "labelled_by": row.labelled_by}
        stated = {key: value for key, value in fields.items() if value is not None}
        lines.append(f"{json.dumps(row.id)}: {json.dumps(stated)}")
    write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def _read_entries(path: Path) -> list[tuple[str, Any]]:
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_Pairs)
    except OSError as error:
        raise DartlitError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DartlitError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(document, list):
        raise DartlitError(f"{path} must hold an object of rows, keyed by row id")
    if not document:
        raise DartlitError(f"{path} holds no rows")
    return document if isinstance(document, _Pairs) else [(str(i), row) for i, row in enumerate(document)]


def _parse_row(row_id: str, fields: object) -> Row:
    if not isinstance(fields, _Pairs):
        raise ValueError("expected an object with img_folder, img_name and xy")
    if len(dict(fields)) < len(fields):
        raise ValueError(f"the key {Counter(key for key, _ in fields).most_common(1)[0][0]!r} is repeated")
    stored = _StoredRow.model_validate(dict(fields))
    if len(stored.xy) < 4:
        raise ValueError(f"xy must start with the 4 calibration points, and holds only {len(stored.xy)}")
    points: list[Point | None] = [None if point == (0, 0) else point for point in stored.xy]
    low, high = _FRACTION_RANGE
    for index, point in enumerate(points):
        if point and not (low <= min(point) and max(point) <= high):
            raise ValueError(f"xy[{index}] is {list(point)}: points are fractions of the image, not pixels")
    if None not in points[:4]:
        check_calibration(np.array(points[:4]))
    crop = stored.bbox and Crop(*stored.bbox)
    # Arrays of a fixed size pad the darts with missing points too.
    tips = tuple(point for point in points[4:] if point)
    folder, name = stored.img_folder, stored.img_name
    return Row(row_id, folder, name, tuple(points[:4]), tips, crop, stored.split, stored.labelled_by)


def _stated_path(fields: object) -> str | None:
    stated = dict(fields) if isinstance(fields, _Pairs) else {}
    return "/".join(str(stated[key]) for key in ("img_folder", "img_name") if stated.get(key)) or None


def _describe(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    key, *indices = first["loc"]
    place = f"{key}{''.join(f'[{index}]' for index in indices)}"
    if first["type"] == "missing":
        return f"{place} is missing"
    return (
        f"{place} is {first['input']!r:.60}: {first['msg'].replace('Input', 'it').replace('tuple', 'list')}"
    )
