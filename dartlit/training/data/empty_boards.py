"""`data=empty`: photos of a board with no darts in it, and no labels. The starter finds the board."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import MODEL_LABELLED, Row
from dartlit.data.labels.splits import Splits
from dartlit.data.synthetic.lifelike import scene
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board
from dartlit.domain.framing import ring_box, window_for
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.files import is_video, media_in
from dartlit.media.photo import Photo
from dartlit.models.starter import STARTER

_MOST_PHOTOS = 100

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _PhotosAndScenes:
    photos: ImageFolder
    board: Board

    def read(self, row: Row, size: int) -> Pixels:
        return scene.draw_row(row, size, 0, self.board) if row.split == "val" else self.photos.read(row, size)


@dataclass(frozen=True)
class EmptyBoards:
    """No photo has a dart to judge by, so validation is on rendered scenes."""

    root: Path
    twenty: float | None = None
    val_images: PositiveInt = 20

    def load(self, board: Board) -> tuple[Splits, Images]:
        files = [file for file in media_in(self.root) if not is_video(file)]
        if not 0 < len(files) <= _MOST_PHOTOS:
            raise DartlitError(f"{self.root} must hold 1 to {_MOST_PHOTOS} photos, and holds {len(files)}")
        starter = Detector.load(STARTER).with_twenty(self.twenty)
        train = [row for file in files if (row := self._label(starter, file))]
        if not train:
            raise DartlitError(f"the starter finds no board in any photo of {self.root}")
        val = scene.invent_rows("val", self.val_images, 0, board)
        return Splits(train, val, []), _PhotosAndScenes(ImageFolder(self.root), board)

    def _label(self, starter: Detector, file: Path) -> Row | None:
        located = see(starter, Photo(file, starter.manifest.input.size))
        if located.prediction.calibration is None:
            logger.warning("Leaving out %s, in which no board was found", file)
            return None
        if darts := len(located.prediction.tips):
            logger.warning(
                "The starter sees %d darts in %s. The model will learn that they are none", darts, file
            )
        if located.prediction.why_unscorable:
            raise DartlitError(
                f"the board in {file} is turned, and its numerals cannot be read: set data.twenty"
            )
        if "numerals_unread" in located.prediction.warnings:
            logger.warning(
                "The numerals in %s cannot be read. Unless the 20 is at the top, set data.twenty", file
            )
        # Rounded, so that a resumed run finds the same labels on another processor.
        calibration, path = located.prediction.calibration.round(4), file.relative_to(self.root)
        folder = "/".join(path.parts[:-1])
        row = Row(
            path.as_posix(),
            folder,
            path.name,
            tuple(map(tuple, calibration.tolist())),
            (),
            labelled_by=MODEL_LABELLED,
        )
        window = window_for(ring_box(calibration), starter.manifest.framing)
        return replace(row.within(window), window=window)
