"""`totals.json`: how each image fared, which a paired test and an interval need."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.reports.results import Result


class ImageTotals(NamedTuple):
    """Version 1 has only the first three."""

    path: str
    labelled: int
    predicted: int
    darts_right: int = 0
    darts_judged: int = 0  # the labelled and the invented ones
    visit: str | None = None
    set_name: str = ""


Totals: TypeAlias = list[ImageTotals]


class _Stored(BaseModel):
    format_version: Literal[1, 2]
    val: Totals = Field(min_length=1)
    test: Totals = []


def totals_of(results: Sequence[Result]) -> Totals:
    return sorted(
        ImageTotals(
            row.path,
            outcome.labelled_total,
            outcome.predicted_total,
            outcome.darts_right,
            outcome.darts_judged,
            row.visit or row.path,
            row.of_set.name,
        )
        for row, outcome in results
    )


def write_totals(path: Path, results: Mapping[str, Sequence[Result]]) -> None:
    stored = {"format_version": 2, **{split: totals_of(judged) for split, judged in results.items()}}
    write_atomically(path, f"{json.dumps(stored)}\n".encode())


def read_totals(path: Path, split: str) -> Totals:
    try:
        totals: Totals = getattr(_Stored.model_validate(json.loads(path.read_bytes())), split)
    except ValueError as error:
        raise DartlitError(f"{path} is damaged, or was written by a newer dartlit") from error
    return totals
