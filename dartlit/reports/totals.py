"""`totals.json`: each image's labelled and predicted total, which a paired test needs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.reports.results import Result

# An image's path, its labelled total and its predicted one.
Totals: TypeAlias = list[tuple[str, int, int]]


class _Stored(BaseModel):
    format_version: Literal[1] = 1
    val: Totals = Field(min_length=1)
    test: Totals = []


def totals_of(results: Sequence[Result]) -> Totals:
    return sorted((row.path, outcome.labelled_total, outcome.predicted_total) for row, outcome in results)


def write_totals(path: Path, results: Mapping[str, Sequence[Result]]) -> None:
    stored = {"format_version": 1, **{split: totals_of(own) for split, own in results.items()}}
    write_atomically(path, f"{json.dumps(stored)}\n".encode())


def read_totals(path: Path, split: str) -> Totals:
    try:
        return list(getattr(_Stored.model_validate(json.loads(path.read_bytes())), split))
    except ValueError as error:
        raise DartlitError(f"{path} is damaged, or was written by a newer dartlit") from error
