"""Cross-validation: one fold of a run's rows becomes its test split."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Splits, by_people, grouped, in_natural_order, last_block, visits_of
from dartlit.errors import DartlitError

# What a fold is made of.
FoldUnit: TypeAlias = Literal["set", "folder", "visit"]


def deal(rows: Sequence[Row], unit: FoldUnit, folds: int) -> list[int]:
    """The fold of each row. Sets go in their order. Of other units, the largest goes to the smallest fold."""
    names = [
        {"set": row.of_set.name, "folder": row.folder, "visit": row.visit or row.path}[unit] for row in rows
    ]
    sizes, filled, fold_of = Counter(names), [0] * folds, {}
    if len(sizes) < folds:
        raise DartlitError(
            f"{folds} folds need as many {unit}s outside the test split, and there are {len(sizes)}"
        )
    set_of = {name: row.of_set.name for name, row in zip(names, rows, strict=True)}
    for name in (
        sizes if unit == "set" else sorted(sizes, key=lambda name: (set_of[name], -sizes[name], name))
    ):
        fold_of[name] = filled.index(min(filled))
        filled[fold_of[name]] += sizes[name]
    return [fold_of[name] for name in names]


def hold_out(parts: Sequence[Splits], unit: FoldUnit, folds: int, fold: int, val_fraction: float) -> Splits:
    """`parts` are the splits of each set. Their own test rows stay unused, for a last measurement."""
    rows = [row for part in parts for row in in_natural_order(part.train + part.val)]
    held = [row for row, number in zip(rows, deal(rows, unit, folds), strict=True) if number == fold]
    gone = set(visits_of(held).values())
    train, val = (
        [row for part in parts for row in getattr(part, split) if (row.visit or row.path) not in gone]
        for split in ("train", "val")
    )
    if not val:
        block = last_block(
            list(filter(by_people, grouped(train, visits_of(train)))), val_fraction, len(train)
        )
        val = [row for row in train if row.path in block and row.has_total]
        train = [row for row in train if row.path not in block]
    if not (test := by_people(row for row in held if row.has_total)):
        raise DartlitError(f"fold {fold} has no board that a person labelled, so it cannot be measured")
    return Splits(train, val, test)
