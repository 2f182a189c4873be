"""What every reader of labels needs: a file's bytes, JSON that hides nothing, and a fault in words."""

import json
import os
import reprlib
import stat
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dartlit.errors import DartlitError

# The DeepDarts benchmark's 16,050 rows take 4 MB.
MOST_BYTES = 128_000_000

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class Stored(BaseModel):
    """A part of a file. Keys that it does not name are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


Shape = TypeVar("Shape", bound=Stored)


def read_label_file(path: Path) -> bytes:
    try:
        with open(path, "rb", opener=_open_at_once) as file:
            status = os.fstat(file.fileno())
            # A pipe states no size.
            content = file.read(status.st_size or MOST_BYTES + 1) if status.st_size <= MOST_BYTES else b""
    except (OSError, ValueError) as error:
        raise DartlitError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if max(status.st_size, len(content)) > MOST_BYTES:
        raise DartlitError(f"{path} is over {MOST_BYTES // 10**6} MB, the limit for a file of labels")
    if stat.S_ISFIFO(status.st_mode) and not content:
        raise DartlitError(f"cannot read {path}: it is a pipe that nothing writes to")
    return content


def _open_at_once(path: str, flags: int) -> int:
    """Opening a pipe would wait for a writer, for ever. One that has a writer, as `<(...)` does, is read."""
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def read_lines(path: Path) -> list[str]:
    advice = 'Save it as UTF-8: PowerShell and "Unicode" in Notepad give UTF-16'
    try:
        text = read_label_file(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DartlitError(f"{path} is not UTF-8 text. {advice}") from error
    if "\0" in text:
        raise DartlitError(f"{path} holds a NUL character, which no name or number has. {advice}")
    return text.splitlines()


class JsonObject(dict[str, Any]):
    """Keeps its pairs as they were written, so that a repeated key cannot hide a label."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_label_file(path), object_pairs_hook=JsonObject)
    except (ValueError, RecursionError) as error:
        raise DartlitError(f"{path} is not valid JSON: {error}") from error


def parse(shape: type[Shape], fields: object) -> Shape:
    """Raises a `ValueError` that names the place and the cause."""
    if not isinstance(fields, dict):
        raise ValueError(f"expected an object with {', '.join(list(shape.model_fields)[:3])}")
    if isinstance(fields, JsonObject) and len(fields) < len(fields.pairs):
        repeated = Counter(key for key, _ in fields.pairs).most_common(1)[0][0]
        raise ValueError(f"the key {repeated!r} is repeated")
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        key, *indices = first["loc"] or ["it"]
        place = f"{key}{''.join(f'[{index}]' for index in indices)}"
        if first["type"] == "missing":
            raise ValueError(f"{place} is missing") from error
        cause = first["msg"].removeprefix("Value error, ").replace("Input", "it").replace("tuple", "list")
        raise ValueError(f"{place} is {reprlib.repr(first['input'])}: {cause}") from error
