"""The image files that rows name."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError
from dartlit.images.read import ImageError, read_image
from dartlit.images.resize import stretch
from dartlit.labels.rows import BadRow, Row
from dartlit.progress import with_progress


@dataclass(frozen=True)
class ImageFolder:
    root: Path
    crop: bool = False

    def read(self, row: Row, size: int) -> Pixels:
        return stretch(read_image(self.root / row.path, size, row.crop if self.crop else None).pixels, size)

    def check(self, rows: Sequence[Row]) -> tuple[list[Row], list[BadRow]]:
        """Decodes every image, as small as it goes, so that a broken one shows before training does."""
        if not self.root.is_dir():
            raise DartlitError(f"the image folder {self.root} does not exist")
        pool = ThreadPoolExecutor()
        try:
            faults = list(with_progress(pool.map(self._fault, rows), "Checking images", len(rows)))
        finally:
            pool.shutdown(cancel_futures=True)
        good = [row for row, fault in zip(rows, faults, strict=True) if not fault]
        return good, [
            BadRow(row.id, row.path, fault) for row, fault in zip(rows, faults, strict=True) if fault
        ]

    def _fault(self, row: Row) -> str | None:
        try:
            self.read(row, 32)
        except ImageError as error:
            missing = isinstance(error.__cause__, FileNotFoundError)
            return (
                f"the image is missing from {self.root}"
                if missing
                else f"cannot read the image: {error.cause}"
            )
        return None
