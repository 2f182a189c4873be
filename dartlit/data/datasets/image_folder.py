"""The image files that rows name."""

import logging
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dartlit.common.progress import with_progress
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

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ImageFolder:
    root: Path
    crop: bool = False
    frames: bool = True

    def read(self, row: Row, size: int) -> Pixels:
        if row.window:
            return Photo(self.root / row.path, size).as_input(row.window)
        return stretch(self._decode(row, size).pixels, size)

    def check(self, rows: Sequence[Row]) -> tuple[list[Row], list[BadRow]]:
        """Decodes every image, as small as it goes, so that a broken one shows before training does."""
        checked = [row for row, _ in self.pictures(rows, [])]
        return [row for row in checked if isinstance(row, Row)], [
            row for row in checked if isinstance(row, BadRow)
        ]

    def pictures(
        self, rows: Sequence[Row], sides: Sequence[int]
    ) -> Iterator[tuple[Row | BadRow, list[Pixels]]]:
        """Decodes each image once, for a square of each of `sides`.

        A good row whose board is small in its photo comes back with a window around that board.
        """
        if not self.root.is_dir():
            raise DartlitError(f"the image folder {self.root} does not exist")
        pool, framed = ThreadPoolExecutor(), 0
        batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        opened = (own for batch in batches for own in pool.map(partial(self._open, sides=sides), batch))
        try:
            for row, pictures in with_progress(opened, "Checking images", len(rows)):
                framed += isinstance(row, Row) and row.window is not None
                yield row, pictures
        finally:
            pool.shutdown(cancel_futures=True)
        if framed:
            logger.info("%d uncropped photos are cut to their labelled board", framed)

    def _decode(self, row: Row, least_side: int) -> Decoded:
        return read_image(self.root / row.path, least_side, row.crop if self.crop else None)

    def _open(self, row: Row, sides: Sequence[int]) -> tuple[Row | BadRow, list[Pixels]]:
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
        if ring and window and (ring.size * size).max() < _CROPPED_FROM * max(size):
            return replace(row.within(window), window=window), [
                cut_window(pixels, window, own) for own in sides
            ]
        return row, [stretch(pixels, side) for side in sides]

    def _ring_to_frame(self, row: Row) -> Box | None:
        """None where the photo is used whole, whatever its shape."""
        points = row.calibration_xy
        if not self.frames or (self.crop and row.crop) or points is None or why_no_board(points):
            return None
        ring = ring_box(points)
        return ring if ring.size.min() < _CROPPED_FROM else None
