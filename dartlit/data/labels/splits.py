"""Divides rows so that photos that show the same darts stay on one side."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from dartlit.common.natural_order import natural_key
from dartlit.data.labels.rows import Row, SplitName
from dartlit.data.labels.tally import counted
from dartlit.errors import DartlitError, UsageError

VAL_FRACTION = 0.2

# For each row's path, a name that it shares with the rows that must stay with it.
Groups: TypeAlias = Mapping[str, str]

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


def find_folders(names: Collection[str], rows: Sequence[Row]) -> list[str]:
    present = sorted({row.folder for row in rows}, key=natural_key)
    return [folder for name in names for folder in _folders_named(name, present)]


def _folders_named(name: str, present: Sequence[str]) -> list[str]:
    """Itself, or the only folder whose path ends in it. `a/*` stands for `a` and all the folders in it."""
    if name.endswith("/*"):
        fitting = [path for path in present if f"{path}/".startswith(name[:-1])]
    else:
        fitting = [name] if name in present else [path for path in present if path.endswith(f"/{name}")]
        if len(fitting) > 1:
            raise DartlitError(f"the folder {name} may be any of {', '.join(fitting)}: name one of those")
    if not fitting:
        raise DartlitError(f"no usable row is in the folder {name}. The folders are: {', '.join(present)}")
    return fitting


def with_found_folders(split_of_name: Mapping[str, SplitName], rows: Sequence[Row]) -> dict[str, SplitName]:
    named = defaultdict(list)
    for name, split in split_of_name.items():
        named[split].append(name)
    return assign_folders({split: find_folders(names, rows) for split, names in named.items()})


def visits_of(rows: Iterable[Row]) -> Groups:
    return {row.path: row.visit or row.path for row in rows}


def split_rows(
    rows: Sequence[Row],
    split_of_folder: Mapping[str, SplitName],
    val_fraction: float,
    groups: Groups | None = None,
) -> Splits:
    """A split is its named folders, else the rows that ask for it. Failing both, validation is a block.

    With `groups`, no group is parted but by a named folder, and the block holds labels that a person made.
    """
    split_of_folder = with_found_folders(split_of_folder, rows)
    by_folder = set(split_of_folder.values())
    if groups is not None:
        free = [row for row in rows if row.folder not in split_of_folder]
        moved = {row.path: row for row in with_groups_together(free, groups)}
        rows = [moved.get(row.path, row) for row in rows]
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
    if val_fraction and not splits.val:
        candidates = grouped(splits.train, groups or {})
        if groups is not None:
            candidates = [group for group in candidates if by_people(group)]
        block = last_block(candidates, val_fraction, len(splits.train))
        splits.val.extend(row for row in splits.train if row.path in block)
        splits.train[:] = [row for row in splits.train if row.path not in block]
    return splits._replace(val=rows_with_totals(splits.val), test=rows_with_totals(splits.test))


def with_groups_together(rows: Sequence[Row], groups: Groups) -> list[Row]:
    """Each row takes the split of the first photo of its group."""
    moved: dict[str, Row] = {}
    for group in grouped(rows, groups):
        first = min(group, key=lambda row: natural_key(row.name))
        strays = [row for row in group if (row.split or "train") != (first.split or "train")]
        moved |= {row.path: replace(row, split=first.split or "train") for row in strays}
    if moved:
        logger.info(
            "%s moved to the split of an earlier photo that shows the same darts",
            counted(len(moved), "photo"),
        )
    return [moved.get(row.path, row) for row in rows]


def by_people(rows: Iterable[Row]) -> list[Row]:
    """A model agrees with its own labels, so only these rows measure accuracy."""
    return [row for row in rows if not row.is_model_labelled]


def rows_with_totals(rows: Sequence[Row]) -> list[Row]:
    """The rows that a prediction can be judged against."""
    if partial := [row.id for row in rows if not row.has_total]:
        logger.warning(
            "Not scoring %d rows that lack a calibration point: %s", len(partial), ", ".join(partial)
        )
    return [row for row in rows if row.has_total]


def in_natural_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (natural_key(row.folder), row.folder, natural_key(row.name)))


def grouped(rows: Iterable[Row], groups: Groups) -> list[list[Row]]:
    """In the natural order of their first rows."""
    members = defaultdict(list)
    for row in in_natural_order(rows):
        members[groups.get(row.path, row.path)].append(row)
    return list(members.values())


def last_block(groups: Sequence[Sequence[Row]], fraction: float, total: int) -> set[str]:
    """The paths of the last groups, as near `fraction` of their rows as can be, and never all of `total`."""
    wanted, block = max(1, round(fraction * sum(map(len, groups)))), set[str]()
    for group in reversed(groups):
        if block and 2 * (wanted - len(block)) < len(group):
            break
        would_starve_training = len(group) > max(wanted, total / 2) or len(block) + len(group) == total
        if not would_starve_training:
            block.update(row.path for row in group)
    return block
