"""`totals.json`: each image's labelled and predicted total, which a paired test needs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.reports.results import Result

# An image's path, its labelled total and its predicted one.
ImageTotals: TypeAlias = list[tuple[str, int, int]]
# The darts that were right, of the labelled and the invented ones.
DartCounts: TypeAlias = tuple[int, int]


class Totals(NamedTuple):
    images: ImageTotals
    darts: DartCounts | None = None


class _Stored(BaseModel):
    format_version: Literal[1] = 1
    val: ImageTotals = Field(min_length=1)
    test: ImageTotals = []
    darts: dict[str, DartCounts] = {}


def totals_of(results: Sequence[Result]) -> Totals:
    return Totals(
        sorted((row.path, outcome.labelled_total, outcome.predicted_total) for row, outcome in results),
        (
            sum(outcome.darts_right for _, outcome in results),
            sum(outcome.darts_judged for _, outcome in results),
        ),
    )


def write_totals(path: Path, results: Mapping[str, Sequence[Result]]) -> None:
    totals = {split: totals_of(judged) for split, judged in results.items()}
    stored = {
        "format_version": 1,
        **{split: totals[split].images for split in totals},
        "darts": {split: totals[split].darts for split in totals},
    }
    write_atomically(path, f"{json.dumps(stored)}\n".encode())


def read_totals(path: Path, split: str) -> Totals:
    try:
        stored = _Stored.model_validate(json.loads(path.read_bytes()))
        return Totals(getattr(stored, split), stored.darts.get(split))
    except ValueError as error:
        raise DartlitError(f"{path} is damaged, or was written by a newer dartlit") from error
