"""`dartlit convert`."""

import argparse
import logging
import os
import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from dartlit.curation.checks import check_twins
from dartlit.curation.sources import LabelledSet, Reading, read_source
from dartlit.curation.writing import on_originals, write_coco, write_yolo
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.roles import ROLES, role_of
from dartlit.data.labels.rows import Row, report_bad_rows
from dartlit.errors import DartlitError, UsageError

_LEAKS_SHOWN = 5

logger = logging.getLogger(__name__)


def _pairs(text: str) -> list[tuple[str, str]]:
    # A comma parts two pairs only after a role, so that a name may hold one.
    pairs = re.findall(rf"(.+?)=({'|'.join(ROLES)}|cal[1-4])(?:,|$)", text)
    if ",".join(map("=".join, pairs)) != text:
        raise argparse.ArgumentTypeError(f"expected NAME=ROLE with a role of {', '.join(ROLES)}, got {text}")
    return [(name, role_of(role) or role) for name, role in pairs]


def _parse(arguments: list[str]) -> argparse.Namespace:
    description = "Reads labels.pkl, YOLO, Roboflow, COCO, CVAT, Label Studio or our own labels."
    parser = argparse.ArgumentParser("dartlit convert", description=description)
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a file, or the folder of a set")
    add("--output", type=Path, required=True, metavar="FILE", help="for --to yolo, a new folder")
    add("--to", choices=["json", "yolo", "coco"], default="json", help="json is our labels.json")
    add("--images", type=Path, metavar="DIR", help="where the images are, if not where the source says")
    add("--crop", action="store_true", help="the images are originals: move the points out of each bbox")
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
    options = parser.parse_args(arguments)
    if options.output.name == "data.yaml":
        options.to, options.output = "yolo", options.output.parent
    if options.to != "yolo" and options.output.is_dir():
        parser.error(f"--output is a file, such as {options.output / 'labels.json'}")
    if options.images and not options.images.is_dir():
        parser.error(f"the image folder {options.images} does not exist")
    return options


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    output: Path = options.output
    reading = Reading(options.images, dict(options.map), options.trust_names)
    found = read_source(options.source, reading, output.parent)
    present = [row for row in found.rows if os.path.isfile(found.root / row.path)]  # noqa: PTH113
    sources = [*found.files, *(found.root / row.path for row in present)]
    if output.exists() and any(map(output.samefile, sources)):
        raise UsageError(f"writing {output} would overwrite the source")
    report_bad_rows(options.source, found.bad, options.on_bad, "--on-bad skip")
    if not found.rows:
        raise DartlitError(f"{options.source} holds no labelled image")
    if missing := len(found.rows) - len(present):
        logger.warning(
            "%d images were not found, and keep their names. --images DIR says where they are", missing
        )
    _warn_of_leaks(present, ImageFolder(found.root, options.crop))
    if options.crop:
        found = replace(found, rows=on_originals(found.rows, found.root))
    if options.to == "json":
        write_labels(output, found.rows)
    else:
        (write_yolo if options.to == "yolo" else write_coco)(output, found.rows, found.root)
    _summarise(found, output)
    if options.to != "yolo" and present and not found.root.samefile(output.parent):
        print(f"Its image paths start from {found.root}: use --images {shlex.quote(str(found.root))} with it")
    return 0


def _warn_of_leaks(rows: list[Row], images: ImageFolder) -> None:
    if len({row.split or "train" for row in rows}) < 2:
        return
    findings = check_twins(images.check(rows)[0], {}, images)
    if leaks := [f"\n  {found.path}: {found.cause}" for found in findings if found.kind == "leak"]:
        logger.warning(
            "Warning: %d photos are near-identical to one in another split, so figures will be too good. "
            "`dartlit check` shows them all.%s",
            len(leaks),
            "".join(leaks[:_LEAKS_SHOWN]),
        )


def _summarise(found: LabelledSet, output: Path) -> None:
    counts = Counter[str](row.split for row in found.rows if row.split)
    counts["model-labelled"] = sum(row.is_model_labelled for row in found.rows)
    parts = [f"{sum(len(row.tips) for row in found.rows)} darts"]
    parts += [f"{count} {name}" for name, count in counts.items() if count]
    print(f"{len(found.rows)} images ({', '.join(parts)}) written to {output}")
