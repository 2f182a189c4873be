"""The flags that name labelled photos, and the rows that they choose."""

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dartlit.cli.flags import folder_names
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.stored_set import LABELS, SetFolders, StoredSet, images_of, open_set, open_sets
from dartlit.data.datasets.visits import with_visits
from dartlit.data.labels.rows import Row, report_bad_rows
from dartlit.data.labels.splits import VAL_FRACTION, find_folders, rows_with_totals, split_rows, visits_of
from dartlit.data.labels.tally import BAD_ROWS, report_reading, require_enough
from dartlit.errors import DartlitError
from dartlit.models.manifest import Manifest

logger = logging.getLogger(__name__)


class Chosen(NamedTuple):
    rows: list[Row]
    others: list[Row]  # whose images may not have been checked
    images: ImageFolder | SetFolders


def add_image_flags(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--images", type=Path, metavar="DIR", help="where the image folders are (default: beside the labels)")
    add_crop_flag(group)


def add_crop_flag(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--crop",
        action=argparse.BooleanOptionalAction,
        help="whether the images are originals, which hold each row's bbox (default: the images tell)",
    )


def _labels_file(name: str) -> Path:
    return Path(name, LABELS) if Path(name).is_dir() else Path(name)


def add_label_flags(group: argparse._ActionsContainer, required: bool) -> None:
    add = group.add_argument
    add(
        "--labels",
        type=_labels_file,
        action="append",
        required=required,
        metavar="FILE",
        help="a labels.json, or its folder; repeat it for several sets",
    )
    add_image_flags(group)
    subset = group.add_mutually_exclusive_group()
    subset.add_argument("--folders", type=folder_names, metavar="A,B", help="only these folders")
    subset.add_argument(
        "--split", choices=["train", "val", "test"], help="only this split, as training makes it"
    )
    add("--trust-split", action="store_true", help="keep the rows' split, also where it parts a visit")
    add("--on-bad", choices=["error", "skip"], default="error", help="what to do about bad rows")


def add_fairness_flags(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--with-trained", action="store_true", help="also score the photos that a model was trained on")
    add("--with-model-labelled", action="store_true", help="also score the rows that no person labelled")


def choose_rows(options: argparse.Namespace) -> Chosen:
    first, *more = options.labels
    if more:
        sets = open_sets(options.labels, options.images, options.crop)
    else:
        sets = [open_set(first, options.images, options.crop)]
    every_row = [row for stored in sets for row in stored.rows]
    folders = set(find_folders(options.folders, every_row)) if options.folders else None
    rows = [row for stored in sets for row in _chosen_of(stored, folders, options)]
    if not rows:
        files = " and ".join(map(str, options.labels))
        raise DartlitError(f"{files} has no {options.split or 'usable'} row to score")
    chosen = {row.path for row in rows}
    return Chosen(rows, [row for row in every_row if row.path not in chosen], images_of(sets))


def _chosen_of(stored: StoredSet, folders: set[str] | None, options: argparse.Namespace) -> list[Row]:
    rows, bad = stored.rows, stored.bad
    if folders is not None:
        rows = [row for row in rows if row.folder in folders]
        bad = [row for row in bad if row.path is None or row.path.rpartition("/")[0] in folders]
    rows, bad_images, thumbnails = stored.images.check_with_thumbnails(rows)
    report_bad_rows(stored.labels, bad + bad_images, options.on_bad, "--on-bad skip")
    require_enough(stored.labels, stored.rows, len(stored.bad))
    rows = with_visits(rows, thumbnails)
    if options.split:
        groups = None if options.trust_split or stored.fixed_split is not None else visits_of(rows)
        rows = getattr(split_rows(rows, stored.fixed_split or {}, VAL_FRACTION, groups), options.split)
    wanted, rows = len(rows), rows_with_totals(rows)
    left_out = {
        BAD_ROWS: len(bad + bad_images),
        "rows outside the chosen folders or split": len(stored.rows) - len(bad_images) - wanted,
        "rows that lack a calibration point": wanted - len(rows),
    }
    if rows:
        report_reading(stored.labels, rows, left_out)
    return rows


def fair_rows(rows: list[Row], models: Iterable[Manifest], options: argparse.Namespace) -> list[Row]:
    """Less the rows that would flatter a model, unless they are asked for."""
    trained_on = {digest for manifest in models for digest in manifest.trained_on}
    rows = _without(
        rows,
        [row for row in rows if row.is_model_labelled],
        "model-labelled",
        options.with_model_labelled,
        "Label some yourself, or add --with-model-labelled to measure agreement with them",
    )
    return _without(
        rows,
        [row for row in rows if row.digest in trained_on],
        "photos that the model was trained on",
        options.with_trained or options.folders or options.split == "train",
        "Name the --folders that its run kept back, or add --with-trained",
    )


def _without(rows: list[Row], flattering: list[Row], kind: str, asked_for: bool, remedy: str) -> list[Row]:
    if not flattering:
        return rows
    if asked_for:
        logger.warning(
            "Warning: %d of these %d rows are %s, which flatters", len(flattering), len(rows), kind
        )
        return rows
    if len(flattering) == len(rows):
        raise DartlitError(f"all {len(rows)} chosen rows are {kind}, and would measure no accuracy. {remedy}")
    logger.info("  Left out: rows that are %s (%d)", kind, len(flattering))
    paths = {row.path for row in flattering}
    return [row for row in rows if row.path not in paths]
