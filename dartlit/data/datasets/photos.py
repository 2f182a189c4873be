"""`data=photos`: any `labels.json` and its images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.source import Images
from dartlit.data.datasets.visits import find_groups
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow, OnBad, Row, report_bad_rows
from dartlit.data.labels.splits import VAL_FRACTION, Splits, assign_folders, by_people, split_rows
from dartlit.data.labels.tally import BAD_ROWS, NO_MEASURE, report_reading, require_enough
from dartlit.domain.board import Board
from dartlit.errors import DartlitError


@dataclass(frozen=True)
class PhotoSet:
    root: Path
    images: Path | None = None
    crop: bool | None = None
    train_folders: Sequence[str] = ()
    val_folders: Sequence[str] = ()
    test_folders: Sequence[str] = ()
    val_fraction: Annotated[float, Field(gt=0, lt=1)] = VAL_FRACTION
    on_bad: OnBad = "error"
    # Takes the split as it is stated, also where it parts a visit or validates on a model's labels.
    trust_split: bool = False

    @property
    def labels(self) -> Path:
        return self.root / "labels.json"

    def load(self, board: Board) -> tuple[Splits, Images]:
        split_of_folder = assign_folders(
            {"train": self.train_folders, "val": self.val_folders, "test": self.test_folders}
        )
        parsed, bad_labels = self._read_rows()
        folder = self._image_folder()
        if self.trust_split:
            (rows, bad_images), groups = folder.check(parsed), None
        else:
            rows, bad_images, thumbnails = folder.check_with_thumbnails(parsed)
            groups = find_groups(rows, thumbnails)
        report_bad_rows(self.labels, bad_labels + bad_images, self.on_bad, "data.on_bad=skip")
        require_enough(self.labels, parsed, len(bad_labels))
        splits = split_rows(rows, split_of_folder, self.val_fraction, groups)
        self._require_both(splits)
        taken = sum(map(len, splits))
        if not self.trust_split:
            splits = splits._replace(val=by_people(splits.val), test=by_people(splits.test))
        used = [row for split in splits for row in split]
        left_out = {
            BAD_ROWS: len(bad_labels + bad_images),
            "rows that no split takes": len(rows) - taken,
            NO_MEASURE: taken - len(used),
        }
        report_reading(self.labels, used, left_out)
        return splits, folder

    def _require_both(self, splits: Splits) -> None:
        """A set that only a model has labelled can still be trained on."""
        counts = ", ".join(f"{len(part)} {split}" for split, part in splits._asdict().items())
        cause = f"split is empty: the usable rows of {self.labels} are {counts}"
        if not splits.train:
            raise DartlitError(f"the training {cause}")
        if not splits.val and by_people(splits.train):
            raise DartlitError(f"the validation {cause}. It needs photos of other darts than training has")

    def _read_rows(self) -> tuple[list[Row], list[BadRow]]:
        if not self.labels.exists():
            raise DartlitError(
                f"{self.labels} does not exist: data.root is the folder that holds labels.json"
            )
        return read_labels(self.labels)

    def _image_folder(self) -> ImageFolder:
        return ImageFolder(self.images or self.root, self.crop)
