"""One line an image and model, for a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import head_of
from dartlit.reports.results import Evaluation, Result

_HEADER_START = '"image","labelled_total","predicted_total","total_right",'.encode("utf-8-sig")


def is_our_csv(path: Path) -> bool:
    """One that a spreadsheet has saved again has lost these quotes, and is the user's."""
    return head_of(path, len(_HEADER_START)) == _HEADER_START


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _largest(errors_mm: list[float]) -> str:
    return f"{max(errors_mm):.2f}" if errors_mm else ""


def _line(model: str, result: Result) -> dict[str, str | int]:
    row, outcome = result
    return {
        # Folder and name in one cell: alone, a folder such as 2024-03 would be read as a date.
        "image": as_text(row.path),
        "labelled_total": outcome.labelled_total,
        "predicted_total": outcome.predicted_total,
        "total_right": int(outcome.score_error == 0),
        "labelled_segments": " ".join(score.segment for score in outcome.labelled),
        "predicted_segments": " ".join(score.segment for score in outcome.predicted),
        "cause": outcome.cause or "",
        "largest_tip_error_mm": _largest(outcome.tip_errors_mm),
        "largest_calibration_error_mm": _largest(outcome.calibration_errors_mm),
        "model": as_text(model),
    }


def write_csv(path: Path, evaluations: Sequence[Evaluation]) -> None:
    lines = [_line(evaluation.model, result) for evaluation in evaluations for result in evaluation.results]
    write_atomically(path, csv_bytes([list(lines[0]), *(list(line.values()) for line in lines)]))


def csv_bytes(lines: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
    # Without the byte-order mark, Excel garbles every name that is not ASCII.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
