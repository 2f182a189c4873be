"""The flags that name labelled photos, and the rows that they choose."""

import argparse
import logging
from pathlib import Path
from typing import NamedTuple

from dartlit.cli.flags import folder_names
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import Row, report_bad_rows
from dartlit.data.labels.splits import VAL_FRACTION, check_folders_exist, rows_with_totals, split_rows
from dartlit.data.labels.tally import BAD_ROWS, report_reading, require_enough
from dartlit.errors import DartlitError

logger = logging.getLogger(__name__)


class Chosen(NamedTuple):
    rows: list[Row]
    others: list[Row]  # whose images may not have been checked
    images: ImageFolder


def add_image_flags(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--images", type=Path, metavar="DIR", help="where the image folders are (default: beside the labels)")
    add("--crop", action="store_true", help="cut each row's bbox out of its image")


def add_label_flags(group: argparse._ActionsContainer, required: bool) -> None:
    add = group.add_argument
    add("--labels", type=Path, required=required, metavar="FILE")
    add_image_flags(group)
    subset = group.add_mutually_exclusive_group()
    subset.add_argument("--folders", type=folder_names, metavar="A,B", help="only these folders")
    subset.add_argument(
        "--split", choices=["train", "val", "test"], help="only this split, as training makes it"
    )
    add("--on-bad", choices=["error", "skip"], default="error", help="what to do about bad rows")


def choose_rows(options: argparse.Namespace) -> Chosen:
    images = ImageFolder(options.images or options.labels.parent, options.crop)
    every_row, bad = read_labels(options.labels)
    rows, unparsed = every_row, len(bad)
    if folders := options.folders:
        check_folders_exist(folders, rows)
        rows = [row for row in rows if row.folder in folders]
        bad = [row for row in bad if row.path is None or row.path.rpartition("/")[0] in folders]
    rows, bad_images = images.check(rows)
    report_bad_rows(options.labels, bad + bad_images, options.on_bad, "--on-bad skip")
    require_enough(options.labels, every_row, unparsed)
    if options.split:
        rows = getattr(split_rows(rows, {}, VAL_FRACTION), options.split)
    wanted, rows = len(rows), rows_with_totals(rows)
    if not rows:
        raise DartlitError(f"{options.labels} has no {options.split or 'usable'} row to score")
    left_out = {
        BAD_ROWS: len(bad + bad_images),
        "rows outside the chosen folders or split": len(every_row) - len(bad_images) - wanted,
        "rows that lack a calibration point": wanted - len(rows),
    }
    report_reading(options.labels, rows, left_out)
    if unchecked := sum(row.is_model_labelled for row in rows):
        logger.warning(
            "Warning: %d of these %d rows are model-labelled. Agreeing with them is not being right, and "
            "they flatter the model that made them",
            unchecked,
            len(rows),
        )
    chosen = {row.path for row in rows}
    return Chosen(rows, [row for row in every_row if row.path not in chosen], images)
