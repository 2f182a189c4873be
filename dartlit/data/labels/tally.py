"""How every reading of labels ends: what was read, what was left out, and whether that is enough."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from dartlit.data.labels.rows import Row
from dartlit.errors import DartlitError

BAD_ROWS, UNLABELLED = "bad rows", "images that are not labelled yet"
NO_MEASURE = "model-labelled rows, which measure no accuracy"
# A set has some images with no board. Where nearly all are so, its labels were lost on the way.
_LEAST_SHARE = 0.1

logger = logging.getLogger(__name__)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def contents(rows: Sequence[Row]) -> list[str]:
    boards, darts = sum(None not in row.calibration for row in rows), sum(len(row.tips) for row in rows)
    others = {
        "with no board": sum(row.is_empty for row in rows),
        "with part of a board": sum(not row.has_total for row in rows),
    }
    return [
        counted(boards, "board"),
        counted(darts, "dart"),
        *(f"{count} {kind}" for kind, count in others.items() if count),
    ]


def report_reading(source: Path, rows: Sequence[Row], left_out: Mapping[str, int]) -> None:
    lines = "".join(f"\n  Left out: {what} ({count})" for what, count in left_out.items() if count)
    logger.info(
        "Read %s (%s) from %s%s", counted(len(rows), "image"), ", ".join(contents(rows)), source, lines
    )


def why_too_little(rows: Sequence[Row], others: int) -> str | None:
    """Weighs the rows that hold a point against `others`: the images that should have, and did not."""
    pointed = sum(not row.is_empty for row in rows)
    if not pointed:
        return "no label holds a point" if rows else "no labelled image could be read"
    if pointed < _LEAST_SHARE * (pointed + others):
        return f"points were read for only {pointed} of {pointed + others} images"
    return None


def require_enough(source: Path, rows: Sequence[Row], others: int) -> None:
    if cause := why_too_little(rows, others):
        raise DartlitError(f"{source}: {cause}")
