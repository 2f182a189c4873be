"""`data=photos`: any `labels.json` and its images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.source import Images
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow, OnBad, Row, report_bad_rows
from dartlit.data.labels.splits import VAL_FRACTION, Splits, assign_folders, split_rows
from dartlit.data.labels.tally import BAD_ROWS, report_reading, require_enough
from dartlit.domain.board import Board
from dartlit.errors import DartlitError


@dataclass(frozen=True)
class PhotoSet:
    root: Path
    images: Path | None = None
    crop: bool = False
    train_folders: Sequence[str] = ()
    val_folders: Sequence[str] = ()
    test_folders: Sequence[str] = ()
    val_fraction: Annotated[float, Field(gt=0, lt=1)] = VAL_FRACTION
    on_bad: OnBad = "error"

    @property
    def labels(self) -> Path:
        return self.root / "labels.json"

    def load(self, board: Board) -> tuple[Splits, Images]:
        split_of_folder = assign_folders(
            {"train": self.train_folders, "val": self.val_folders, "test": self.test_folders}
        )
        parsed, bad_labels = self._read_rows()
        folder = self._image_folder()
        rows, bad_images = folder.check(parsed)
        report_bad_rows(self.labels, bad_labels + bad_images, self.on_bad, "data.on_bad=skip")
        require_enough(self.labels, parsed, len(bad_labels))
        splits = split_rows(rows, split_of_folder, self.val_fraction)
        for name, members in (("training", splits.train), ("validation", splits.val)):
            if not members:
                counts = ", ".join(f"{len(part)} {split}" for split, part in splits._asdict().items())
                raise DartlitError(
                    f"the {name} split is empty: the usable rows of {self.labels} are {counts}"
                )
        used = [row for split in splits for row in split]
        left_out = {BAD_ROWS: len(bad_labels + bad_images), "rows that no split takes": len(rows) - len(used)}
        report_reading(self.labels, used, left_out)
        return splits, folder

    def _read_rows(self) -> tuple[list[Row], list[BadRow]]:
        if not self.labels.exists():
            raise DartlitError(
                f"{self.labels} does not exist: data.root is the folder that holds labels.json"
            )
        return read_labels(self.labels)

    def _image_folder(self) -> ImageFolder:
        return ImageFolder(self.images or self.root, self.crop)
