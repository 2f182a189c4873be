"""The image files that rows name."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from dartlit.common.progress import with_progress
from dartlit.data.labels.rows import BadRow, Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.framing import USUAL_FRAMING, ring_box, window_for
from dartlit.domain.homography import why_no_board
from dartlit.errors import DartlitError
from dartlit.media.photo import Photo
from dartlit.media.read import Decoded, ImageError, read_image
from dartlit.media.resize import stretch

# The share of a photo's longer side that the double ring spans. A crop that just holds the board has 0.75.
_CROPPED_FROM = 0.53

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
        """Decodes every image, as small as it goes, so that a broken one shows before training does.

        A good row whose board is small in its photo comes back with a window around that board.
        """
        if not self.root.is_dir():
            raise DartlitError(f"the image folder {self.root} does not exist")
        pool = ThreadPoolExecutor()
        try:
            checked = list(with_progress(pool.map(self._check_row, rows), "Checking images", len(rows)))
        finally:
            pool.shutdown(cancel_futures=True)
        good = [row for row in checked if isinstance(row, Row)]
        if framed := sum(row.window is not None for row in good):
            logger.info("%d uncropped photos are cut to their labelled board", framed)
        return good, [row for row in checked if isinstance(row, BadRow)]

    def _decode(self, row: Row, least_side: int) -> Decoded:
        return read_image(self.root / row.path, least_side, row.crop if self.crop else None)

    def _check_row(self, row: Row) -> Row | BadRow:
        try:
            size = self._decode(row, 32).full_size
        except ImageError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return BadRow(row.id, row.path, f"the image is missing from {self.root}")
            return BadRow(row.id, row.path, f"cannot read the image: {error.cause}")
        points = row.calibration_xy
        if not self.frames or (self.crop and row.crop) or points is None or why_no_board(points):
            return row
        ring = ring_box(points)
        if (ring.size * size).max() >= _CROPPED_FROM * max(size):
            return row
        window = window_for(ring, USUAL_FRAMING)
        return replace(row.within(window), window=window)
