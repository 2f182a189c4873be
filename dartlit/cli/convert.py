"""`dartlit convert`."""

import argparse
import logging
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from dartlit.cli.labelled import add_crop_flag
from dartlit.common.outputs import Outputs
from dartlit.common.progress import with_progress
from dartlit.curation.replacing import holds_labels, merged_text, write_keeping_old
from dartlit.curation.sources import LabelledSet, Reading, read_source
from dartlit.curation.writing import as_coco, on_original, write_yolo
from dartlit.data.datasets.image_folder import UNTOLD_ORIGINAL, ImageFolder
from dartlit.data.datasets.originals import find_originals
from dartlit.data.datasets.visits import find_groups
from dartlit.data.labels.json_file import fields_of, labels_text
from dartlit.data.labels.roles import ROLES, role_of
from dartlit.data.labels.rows import BadRow, Row, report_bad_rows
from dartlit.data.labels.splits import Groups, with_groups_together
from dartlit.data.labels.tally import BAD_ROWS, UNLABELLED, contents, counted, report_reading, why_too_little
from dartlit.errors import DartlitError

_IF_ALL_EMPTY = (
    ". That happens when keypoints are exported as YOLO boxes, or the label files are missing: "
    "export them as poses, as COCO or in the tool's own format"
)
_IF_MOST_EMPTY = (
    ". If the others are not labelled yet, add --on-empty skip. If they show no board, add --on-empty keep"
)

logger = logging.getLogger(__name__)


def _pairs(text: str) -> list[tuple[str, str]]:
    # A comma parts two pairs only after a role, so that a name may hold one.
    pairs = re.findall(rf"(.+?)=({'|'.join(ROLES)}|cal[1-4])(?:,|$)", text)
    if ",".join(map("=".join, pairs)) != text:
        raise argparse.ArgumentTypeError(f"expected NAME=ROLE with a role of {', '.join(ROLES)}, got {text}")
    return [(name, role_of(role) or role) for name, role in pairs]


def _parse(arguments: list[str]) -> argparse.Namespace:
    description = "Reads labels.pkl, YOLO, Roboflow, COCO, CVAT, Label Studio, labelme or our own labels."
    parser = argparse.ArgumentParser("dartlit convert", description=description)
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a file, or the folder of a set")
    add("--output", type=Path, required=True, metavar="FILE", help="for --to yolo, a new folder")
    add("--to", choices=["json", "yolo", "coco"], default="json", help="json is our labels.json")
    add("--merge", action="store_true", help="add to the rows that the output has already")
    add("--images", type=Path, metavar="DIR", help="where the images are, if not where the source says")
    add_crop_flag(parser)
    add(
        "--map",
        type=_pairs,
        action="extend",
        default=[],
        metavar="NAME=ROLE",
        help=f"roles: {', '.join(ROLES)}",
    )
    add("--trust-names", action="store_true", help="accept calibration points that are mirrored")
    add("--on-bad", choices=["error", "skip"], default="error", help="what to do about bad rows")
    add(
        "--on-empty",
        choices=["keep", "skip"],
        help="for images with no point (default: keep those that are known to show no board)",
    )
    options = parser.parse_args(arguments)
    if options.output.name == "data.yaml":
        options.to, options.output = "yolo", options.output.parent
    if options.to != "yolo" and options.output.is_dir():
        parser.error(f"--output is a file, such as {options.output / 'labels.json'}")
    if options.merge and options.to != "json":
        parser.error("--merge adds to a labels.json: merge first, and convert that")
    if options.images and not options.images.is_dir():
        parser.error(f"the image folder {options.images} does not exist")
    return options


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    output: Path = options.output
    reading = Reading(
        options.images, dict(options.map), options.trust_names, output, options.on_empty == "keep"
    )
    found = read_source(options.source, reading, output.parent)
    if options.to != "yolo":
        Outputs([*found.files, *(found.root / row.path for row in found.rows)]).claim(output, holds_labels)
    found = _usable(found, options)
    # Paths that start with ".." lead nowhere until it exists.
    output.parent.mkdir(parents=True, exist_ok=True)
    if options.to != "yolo":
        found = found.seen_from(output.parent)
    found, groups = _with_photos_read(found, options)
    notes = _write(found, groups, options)
    print(_summary(found.rows, output), *notes, sep="\n")
    return 0


def _usable(found: LabelledSet, options: argparse.Namespace) -> LabelledSet:
    """Says what was read, and stops where that is too little."""
    report_bad_rows(options.source, found.bad, options.on_bad, "--on-bad skip")
    rows = [row for row in found.rows if not row.is_empty or options.on_empty != "skip"]
    skipped = {BAD_ROWS: len(found.bad), "images with no point": len(found.rows) - len(rows)}
    report_reading(options.source, rows, {**found.left_out, **skipped})
    empty = sum(row.is_empty for row in found.rows)
    if cause := why_too_little(found.rows, len(found.bad) + empty * (not options.on_empty)):
        advice = _IF_ALL_EMPTY if empty == len(found.rows) else _IF_MOST_EMPTY * (not options.on_empty)
        raise DartlitError(f"{options.source}: {cause}{advice * bool(empty or found.left_out[UNLABELLED])}")
    return replace(found, rows=rows)


def _with_photos_read(found: LabelledSet, options: argparse.Namespace) -> tuple[LabelledSet, Groups]:
    """With each visit in one split, and with the points on the originals where the output needs that."""
    present = [row for row in found.rows if os.path.isfile(found.root / row.path)]  # noqa: PTH113
    if missing := len(found.rows) - len(present):
        logger.warning(
            "%d images were not found, and keep their names. --images DIR says where they are", missing
        )
    rows = found.rows
    if options.crop:
        rows = [on_original(row, found.root) for row in with_progress(rows, "Measuring")]
    elif options.crop is None and options.to != "json":  # Other tools know no bbox.
        originals = find_originals(present, found.root)
        untold = [
            BadRow(row.id, row.path, UNTOLD_ORIGINAL)
            for row in rows
            if originals.get(row.path, False) is None
        ]
        report_bad_rows(options.source, untold, options.on_bad, "--on-bad skip")
        told = [row for row in rows if originals.get(row.path, False) is not None]
        rows = [on_original(row, found.root) if originals.get(row.path) else row for row in told]
    groups: Groups = {}
    if options.to == "yolo" or len({row.split or "train" for row in rows}) > 1:
        pictured = ImageFolder(found.root, options.crop).check_with_thumbnails(present)
        # As the pictures show them: a row's points follow the window that its photo is cut to.
        seen = {row.path: row for row in pictured.rows}
        groups = find_groups([seen.get(row.path, row) for row in rows], pictured.thumbnails)
    return replace(found, rows=with_groups_together(rows, groups)), groups


def _write(found: LabelledSet, groups: Groups, options: argparse.Namespace) -> list[str]:
    """Returns what the user should know of the rows that were there."""
    notes = []
    if options.to == "yolo":
        write_yolo(options.output, found.rows, found.root, groups)
        return []
    if options.to == "coco":
        text = as_coco(found.rows, found.root)
    elif options.merge:
        text, fates = merged_text(options.output, found, options.images, options.on_bad)
        notes.append(f"Merged with its rows: {', '.join(f'{count} {fate}' for fate, count in fates.items())}")
    else:
        text = labels_text((row.id, fields_of(row)) for row in found.rows)
    if note := write_keeping_old(options.output, text):
        notes.append(note + ". --merge would add to its rows" * (options.to == "json" and not options.merge))
    return notes


def _summary(rows: list[Row], output: Path) -> str:
    counts = Counter[str](row.split for row in rows if row.split)
    counts["model-labelled"] = sum(row.is_model_labelled for row in rows)
    parts = [*contents(rows), *(f"{count} {name}" for name, count in counts.items() if count)]
    return f"{counted(len(rows), 'image')} ({', '.join(parts)}) written to {output}"
