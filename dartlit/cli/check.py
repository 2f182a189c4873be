"""`dartlit check`."""

import argparse
import json
from collections import Counter
from itertools import chain
from pathlib import Path

from dartlit.cli.flags import folder_names, whole_number
from dartlit.cli.labelled import add_image_flags
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.common.natural_order import natural_key
from dartlit.common.outputs import Outputs
from dartlit.curation.check_page import write_check_page
from dartlit.curation.checks import Finding, check_amount, check_photos, check_points
from dartlit.curation.survey import survey_photos
from dartlit.data.datasets.set_file import read_set_file
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow
from dartlit.data.labels.splits import assign_folders, with_found_folders
from dartlit.data.labels.tally import BAD_ROWS, report_reading
from dartlit.domain.board import STANDARD_BOARD
from dartlit.inference.backends import model_files
from dartlit.reports.pages import is_page
from dartlit.reports.results import Result, worst_first


def _parse(arguments: list[str]) -> argparse.Namespace:
    description = "Lists what would spoil training. Exits with 1 if it finds anything."
    parser = argparse.ArgumentParser("dartlit check", description=description)
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a labels.json, or its folder")
    add_image_flags(parser)
    for split in ("val", "test"):
        add(f"--{split}-folders", type=folder_names, default=[], metavar="A,B", help="to look for leaks")
    add("--model", type=Path, help="also rank the labels that this model most disagrees with")
    add("--top", type=whole_number(1), default=12, metavar="N", help="how many of those (default: 12)")
    add("--html", type=Path, default=Path("check.html"), metavar="FILE", help="default: check.html")
    add("--json", action="store_true", help="print the findings as JSON")
    add_model_flags(parser)
    options = parser.parse_args(arguments)
    if options.labels.is_dir():
        options.labels /= "labels.json"
    return options


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    model = open_model(options.model, options) if options.model else None
    images = read_set_file(options.labels.parent).image_folder(
        options.labels.parent, options.images, options.crop
    )
    rows, bad = read_labels(options.labels, any_points=True)
    inputs = [options.labels, *options.code, *(model_files(options.model) if model else [])]
    Outputs(chain(inputs, (images.root / row.path for row in rows))).claim(options.html, is_page)
    split_of_folder = assign_folders({"val": options.val_folders, "test": options.test_folders})
    split_of_folder = with_found_folders(split_of_folder, rows)
    survey = survey_photos(rows, images, model)
    paths = {row.path for row in survey.readable}
    rows = survey.readable + [row for row in rows if row.path not in paths]
    report_reading(options.labels, rows, {BAD_ROWS: len(bad)})
    findings = [Finding("bad_row", *row) for row in bad]
    findings += [*check_amount(rows, len(bad)), *check_points(rows), *check_photos(survey, split_of_folder)]
    findings.sort(key=lambda finding: (finding.kind, natural_key(finding.path or "")))

    # A row whose board is in doubt has no total to dispute.
    doubted = {finding.path for finding in findings if finding.kind == "calibration"}
    disputed = [result for result in worst_first(survey.disputed) if result.row.path not in doubted][
        : options.top
    ]

    counts = Counter(finding.kind.replace("_", " ") for finding in findings)
    verdict = ", ".join(f"{kind} {count}" for kind, count in counts.items()) or "nothing found"
    title = f"{options.labels}, {len(rows) + len(bad)} rows: {verdict}"
    if options.json:
        print(json.dumps(_as_json(len(rows) + len(bad), findings, disputed)))
    else:
        print(*_as_lines(findings, disputed), title, f"Pictures: {options.html}", sep="\n")
    board = model.manifest.board if model else STANDARD_BOARD
    write_check_page(options.html, title, rows, paths, findings, disputed, board, images)
    return 1 if findings else 0


def _as_lines(findings: list[Finding], disputed: list[Result]) -> list[str]:
    lines = list(map(str, findings))
    lines += ["The model disagrees most with:"] * bool(disputed)
    for row, outcome in disputed:
        totals = f"labelled {outcome.labelled_total}, predicted {outcome.predicted_total}"
        lines.append(f"  {BadRow(row.id, row.path, f'{totals}, {outcome.cause}')}")
    return lines


def _as_json(rows: int, findings: list[Finding], disputed: list[Result]) -> dict[str, object]:
    return {
        "rows": rows,
        "findings": [
            {"kind": finding.kind, "row": finding.id, "image": finding.path, "cause": finding.cause}
            for finding in findings
        ],
        "disagreements": [
            {
                "row": row.id,
                "image": row.path,
                "cause": outcome.cause,
                "labelled_total": outcome.labelled_total,
                "predicted_total": outcome.predicted_total,
            }
            for row, outcome in disputed
        ],
    }
