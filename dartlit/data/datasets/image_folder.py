"""The image files that rows name."""

import hashlib
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from dartlit.common.progress import with_progress
from dartlit.data.datasets.likeness import PICTURE_SIDE, Thumbnail
from dartlit.data.datasets.originals import find_originals
from dartlit.data.labels.rows import BadRow, Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.framing import USUAL_FRAMING, Box, ring_box, window_for
from dartlit.domain.homography import why_no_board
from dartlit.errors import DartlitError
from dartlit.media.photo import Photo
from dartlit.media.read import Decoded, ImageError, read_image
from dartlit.media.resize import cut_window, stretch

# The share of a photo's longer side that the double ring spans. A crop that just holds the board has 0.75.
_CROPPED_FROM = 0.53
# How many images may wait in memory.
_BATCH = 64
# Two sets of a million photos then share a digest by chance in one case of 280.
_DIGEST_DIGITS = 12
UNTOLD_ORIGINAL = (
    "it has a bbox, and its points do not tell whether the image is the original or the crop. "
    "Say which with --crop or --no-crop, or in training with data.crop=true or false"
)

logger = logging.getLogger(__name__)


class Checked(NamedTuple):
    rows: list[Row]
    bad: list[BadRow]
    thumbnails: dict[str, Thumbnail]  # by the path of each good row


@dataclass(frozen=True)
class ImageFolder:
    root: Path
    crop: bool | None = None  # whether the images are originals; None has `pictures` find out
    frames: bool = True

    def file_of(self, row: Row) -> Path:
        return self.root / row.path_in_set

    def read(self, row: Row, size: int) -> Pixels:
        if row.window:
            return Photo(self.file_of(row), size).as_input(row.window)
        return stretch(self._decode(row, size).pixels, size)

    def check(self, rows: Sequence[Row]) -> tuple[list[Row], list[BadRow]]:
        """Decodes every image, as small as it goes, so that a broken one shows before training does."""
        checked = [row for row, _ in self.pictures(rows, [])]
        good = [row for row in checked if isinstance(row, Row)]
        return good, [row for row in checked if isinstance(row, BadRow)]

    def check_with_thumbnails(self, rows: Sequence[Row]) -> Checked:
        checked = Checked([], [], {})
        for row, pictures in self.pictures(rows, [PICTURE_SIDE]):
            if isinstance(row, BadRow):
                checked.bad.append(row)
            else:
                checked.rows.append(row)
                checked.thumbnails[row.path] = Thumbnail.of(pictures[0])
        return checked

    def pictures(
        self, rows: Sequence[Row], sides: Sequence[int]
    ) -> Iterator[tuple[Row | BadRow, list[Pixels]]]:
        """Decodes each image once, for a square of each of `sides`.

        A good row whose board is small in its photo comes back with a window around that board.
        """
        if not self.root.is_dir():
            raise DartlitError(f"the image folder {self.root} does not exist")
        originals = find_originals(rows, self.root) if self.crop is None else {}
        open_row = partial(self._open, sides=sides, originals=originals)
        pool, framed = ThreadPoolExecutor(), 0
        batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        opened = chain.from_iterable(pool.map(open_row, batch) for batch in batches)
        try:
            for row, pictures in with_progress(opened, "Checking images", len(rows)):
                framed += isinstance(row, Row) and row.window is not None
                yield row, pictures
        finally:
            pool.shutdown(cancel_futures=True)
        if count := sum(map(bool, originals.values())):
            logger.info("%d images are originals, and are cut to their bbox", count)
        if framed:
            logger.info("%d uncropped photos are cut to their labelled board", framed)

    def _decode(self, row: Row, least_side: int) -> Decoded:
        return read_image(
            self.file_of(row), least_side, row.crop if self.crop or row.is_on_original else None
        )

    def _open(
        self, row: Row, sides: Sequence[int], originals: Mapping[str, bool | None]
    ) -> tuple[Row | BadRow, list[Pixels]]:
        is_original = originals.get(row.path, bool(self.crop and row.crop))
        if is_original is None:
            return BadRow(row.id, row.path, UNTOLD_ORIGINAL), []
        row = replace(row, is_on_original=is_original)
        ring = self._ring_to_frame(row)
        window = ring and window_for(ring, USUAL_FRAMING)
        # Whether the window is needed depends on the photo's shape, which is not known yet.
        least_side = max(sides, default=0) / min(1, window.size.min() if window else 1)
        try:
            pixels, size = self._decode(row, max(32, math.ceil(least_side)))
        except ImageError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return BadRow(row.id, row.path, f"the image is missing from {self.root}"), []
            return BadRow(row.id, row.path, f"cannot read the image: {error.cause}"), []
        with (self.file_of(row)).open("rb") as file:
            row = replace(row, digest=hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_DIGITS])
        if ring and window and (ring.size * size).max() < _CROPPED_FROM * max(size):
            pictures = [cut_window(pixels, window, side) for side in sides]
            return replace(row.within(window), window=window), pictures
        return row, [stretch(pixels, side) for side in sides]

    def _ring_to_frame(self, row: Row) -> Box | None:
        """None where the photo is used whole, whatever its shape."""
        points = row.calibration_xy
        if not self.frames or row.is_on_original or points is None or why_no_board(points):
            return None
        ring = ring_box(points)
        return ring if ring.size.min() < _CROPPED_FROM else None
