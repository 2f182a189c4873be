"""Divides rows so that neighbouring photos, which show the same darts, stay on one side."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from dartlit.common.natural_order import natural_key
from dartlit.data.labels.rows import Row, SplitName
from dartlit.errors import DartlitError, UsageError

VAL_FRACTION = 0.2

logger = logging.getLogger(__name__)


class Splits(NamedTuple):
    train: list[Row]
    val: list[Row]
    test: list[Row]


def assign_folders(named: Mapping[SplitName, Sequence[str]]) -> dict[str, SplitName]:
    split_of: dict[str, SplitName] = {}
    for split, folders in named.items():
        for folder in folders:
            if split_of.setdefault(folder, split) != split:
                raise UsageError(
                    f"the folder {folder} is named for two splits: {split_of[folder]} and {split}"
                )
    return split_of


def check_folders_exist(folders: Collection[str], rows: Sequence[Row]) -> None:
    present = {row.folder for row in rows}
    if unknown := [folder for folder in folders if folder not in present]:
        listing = ", ".join(sorted(present, key=natural_key))
        raise DartlitError(f"no usable row is in the folder {', '.join(unknown)}. The folders are: {listing}")


def split_rows(rows: Sequence[Row], split_of_folder: Mapping[str, SplitName], val_fraction: float) -> Splits:
    """A split is its named folders, else the rows that ask for it. Failing both, validation is a block."""
    check_folders_exist(split_of_folder, rows)
    by_folder = set(split_of_folder.values())
    splits = Splits([], [], [])
    spare = []
    for row in rows:
        split = split_of_folder.get(row.folder) or (row.split if row.split not in by_folder else None)
        if split:
            getattr(splits, split).append(row)
        else:
            spare.append(row)
    if "train" not in by_folder:
        splits.train.extend(spare)
        splits.train.sort(key=lambda row: (row.name, row.folder))
    if not splits.val:
        block = last_block(splits.train, val_fraction)
        splits.val.extend(row for row in splits.train if row.path in block)
        splits.train[:] = [row for row in splits.train if row.path not in block]
    return splits._replace(val=rows_with_totals(splits.val), test=rows_with_totals(splits.test))


def rows_with_totals(rows: Sequence[Row]) -> list[Row]:
    """The rows that a prediction can be judged against."""
    if partial := [row.id for row in rows if not row.has_total]:
        logger.warning(
            "Not scoring %d rows that lack a calibration point: %s", len(partial), ", ".join(partial)
        )
    return [row for row in rows if row.has_total]


def last_block(rows: Sequence[Row], fraction: float) -> set[str]:
    ordered = sorted(rows, key=lambda row: (natural_key(row.folder), row.folder, natural_key(row.name)))
    size = min(max(1, round(fraction * len(rows))), len(rows) - 1)
    return {row.path for row in ordered[len(rows) - size :]}
