"""`data=taught`: photos and videos that one or more models label, for self-training and distillation."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from filelock import FileLock
from pydantic import Field, NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance
from dartlit.curation.teacher.lesson_file import LESSONS, LessonFile
from dartlit.curation.teacher.lesson_set import OnProgress, Teacher
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Splits
from dartlit.data.synthetic.lifelike import scene
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board
from dartlit.inference.detector import Detector
from dartlit.models.registry import OwnFamilies
from dartlit.models.starter import STARTER

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaughtSet(PhotoSet):
    teachers: Annotated[Sequence[Path], Field(min_length=1)] = (STARTER,)
    # Where a person has labelled a photo: how much the teacher's answer counts beside theirs.
    teacher_share: Chance = 0.0
    twenty: float | None = None
    most_photos: PositiveInt | None = None
    no_darts: bool = False
    write_labels: bool = False
    # Rendered scenes, which validate where no person's labels are kept back.
    val_images: NonNegativeInt = 20

    def load(self, board: Board) -> tuple[Splits, Images]:
        """For a look at the data. A run keeps its lessons, and takes `load_into`."""
        with TemporaryDirectory() as folder:
            return replace(self, write_labels=False).load_into(Path(folder), board)

    def load_into(
        self, folder: Path, board: Board, own: OwnFamilies = (), on_progress: OnProgress | None = None
    ) -> tuple[Splits, Images]:
        """The teacher labels once, into `folder`, so a resumed run and other ranks find the same labels."""
        outputs = [folder / Path(os.path.abspath(root)).name for root in self.roots]  # noqa: PTH100 (as sets are named)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            for number, (root, output) in enumerate(zip(self.roots, outputs, strict=True)):
                if not (output / LESSONS).exists():
                    # By the first set alone, as any other may need no teacher.
                    self._teacher(own).write_set(root, self.images, output, None if number else on_progress)
        is_list = isinstance(self.root, list)
        lessons = replace(self, root=outputs if is_list else outputs[0], images=None)
        splits, images = PhotoSet.load(lessons, board)
        said = {output.name if is_list else "": LessonFile.read(output) for output in outputs}
        train = [said[row.of_set.name].applied_to(row, self.teacher_share) for row in splits.train]
        if splits.val or not self.val_images:
            return splits._replace(train=train), images
        logger.info("No photo that a person labelled is kept back, so validation is on rendered scenes")
        scenes = scene.invent_rows("val", self.val_images, 0, board)
        return Splits(train, scenes, splits.test), _PhotosAndScenes(images, frozenset(scenes), board)

    def _teacher(self, own: OwnFamilies) -> Teacher:
        models = [Detector.load(path, own=own).with_twenty(self.twenty) for path in self.teachers]
        return Teacher(models, self.most_photos, self.no_darts, self.write_labels, self.teacher_share > 0)


@dataclass(frozen=True)
class _PhotosAndScenes:
    photos: Images
    scenes: frozenset[Row]
    board: Board

    def read(self, row: Row, size: int) -> Pixels:
        return scene.draw_row(row, size, 0, self.board) if row in self.scenes else self.photos.read(row, size)
