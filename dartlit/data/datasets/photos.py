"""`data=photos`: a labels.json and the image folders that it names, or several such sets."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from dartlit.data.datasets.likeness import Thumbnail
from dartlit.data.datasets.source import Images
from dartlit.data.datasets.stored_set import LABELS, StoredSet, images_of, open_set, open_sets
from dartlit.data.datasets.visits import with_visits
from dartlit.data.labels.folds import FoldUnit, hold_out
from dartlit.data.labels.rows import OnBad, Row, SplitName, report_bad_rows
from dartlit.data.labels.splits import (
    VAL_FRACTION,
    Splits,
    assign_folders,
    by_people,
    split_rows,
    visits_of,
    with_found_folders,
)
from dartlit.data.labels.tally import BAD_ROWS, NO_MEASURE, counted, report_reading, require_enough
from dartlit.domain.board import Board
from dartlit.errors import DartlitError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PhotoSet:
    root: Path | Annotated[list[Path], Field(min_length=1)]
    images: Path | None = None
    crop: bool | None = None
    train_folders: Sequence[str] = ()
    val_folders: Sequence[str] = ()
    test_folders: Sequence[str] = ()
    val_fraction: Annotated[float, Field(ge=0, lt=1)] = VAL_FRACTION
    on_bad: OnBad = "error"
    # Takes the split as it is stated, also where it parts a visit or validates on a model's labels.
    trust_split: bool = False
    weights: list[Annotated[float, Field(gt=0, allow_inf_nan=False)]] | None = None
    fold: NonNegativeInt | None = None
    folds: Annotated[int, Field(ge=2)] = 5
    fold_by: FoldUnit = "folder"

    def __post_init__(self) -> None:
        if self.weights is not None and len(self.weights) != len(self.roots):
            raise ValueError(f"weights needs one number for each of the {len(self.roots)} sets of data.root")
        if self.fold is not None and self.fold >= self.folds:
            raise ValueError(f"fold counts from 0, and must be below folds={self.folds}")

    @property
    def roots(self) -> list[Path]:
        return self.root if isinstance(self.root, list) else [self.root]

    def load(self, board: Board) -> tuple[Splits, Images]:
        named = assign_folders(
            {"train": self.train_folders, "val": self.val_folders, "test": self.test_folders}
        )
        sets = self._open_sets()
        usable = [self._usable_rows(stored) for stored in sets]
        named = with_found_folders(named, [row for rows in usable for row in rows])
        parts = [self._split(stored, rows, named) for stored, rows in zip(sets, usable, strict=True)]
        if self.fold is None:
            splits = Splits(*([row for rows in split for row in rows] for split in zip(*parts, strict=True)))
        else:
            splits = hold_out(parts, self.fold_by, self.folds, self.fold, self.val_fraction)
        splits = _without_shared_photos(splits)
        self._require_both(splits)
        measuring = splits if self.trust_split else Splits(splits.train, *map(by_people, splits[1:]))
        for stored, rows in zip(sets, usable, strict=True):
            _report(stored, rows, splits, measuring)
        return measuring, images_of(sets)

    def _open_sets(self) -> list[StoredSet]:
        for root in self.roots:
            if not (root / LABELS).exists():
                raise DartlitError(
                    f"{root / LABELS} does not exist. data.root must name the folder that holds it"
                )
        if isinstance(self.root, list):
            return open_sets([root / LABELS for root in self.root], self.images, self.crop, self.weights)
        return [open_set(self.root / LABELS, self.images, self.crop)]

    def _trusts(self, stored: StoredSet) -> bool:
        return self.trust_split or stored.fixed_split is not None

    def _usable_rows(self, stored: StoredSet) -> list[Row]:
        thumbnails: dict[str, Thumbnail] = {}
        if self._trusts(stored):
            rows, bad = stored.images.check(stored.rows)
        else:
            rows, bad, thumbnails = stored.images.check_with_thumbnails(stored.rows)
        report_bad_rows(stored.labels, stored.bad + bad, self.on_bad, "data.on_bad=skip")
        require_enough(stored.labels, stored.rows, len(stored.bad))
        return with_visits(rows, thumbnails)

    def _split(self, stored: StoredSet, rows: list[Row], named: Mapping[str, SplitName]) -> Splits:
        folders = {row.folder for row in rows}
        ours = {
            folder: split
            for folder, split in {**(stored.fixed_split or {}), **named}.items()
            if folder in folders
        }
        return split_rows(rows, ours, self.val_fraction, None if self._trusts(stored) else visits_of(rows))

    def _require_both(self, splits: Splits) -> None:
        """A set that only a model has labelled can still be trained on."""
        counts = ", ".join(f"{len(part)} {split}" for split, part in splits._asdict().items())
        files = " and ".join(str(root / LABELS) for root in self.roots)
        cause = f"split is empty: the usable rows of {files} are {counts}"
        if not splits.train:
            raise DartlitError(f"the training {cause}")
        if self.val_fraction and not splits.val and by_people(splits.train):
            raise DartlitError(f"the validation {cause}. It needs photos of other darts than training has")


def _without_shared_photos(splits: Splits) -> Splits:
    """Published sets borrow from each other."""
    keeper_of = {row.digest: row.of_set.name for row in splits.val + splits.test}
    train = [row for row in splits.train if keeper_of.get(row.digest, row.of_set.name) == row.of_set.name]
    if shared := len(splits.train) - len(train):
        logger.info("Not training on %s that another set keeps back", counted(shared, "photo"))
    return splits._replace(train=train)


def _report(stored: StoredSet, usable: Sequence[Row], splits: Splits, measuring: Splits) -> None:
    taken, used = (
        [row for split in rows for row in split if row.of_set.name == stored.name]
        for rows in (splits, measuring)
    )
    left_out = {
        BAD_ROWS: len(stored.bad) + len(stored.rows) - len(usable),
        "rows that no split takes": len(usable) - len(taken),
        NO_MEASURE: len(taken) - len(used),
    }
    report_reading(stored.labels, used, left_out)
