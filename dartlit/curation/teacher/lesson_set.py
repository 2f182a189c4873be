"""Writes a folder's photos as a labelled set: a person's rows as they are, and the teacher's for the rest."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from dartlit.common.atomic import write_atomically
from dartlit.common.progress import with_progress
from dartlit.curation.teacher.lesson import Lesson
from dartlit.curation.teacher.lesson_file import LESSONS, LessonFile, points_of
from dartlit.curation.teacher.photos import photos_in, some_of
from dartlit.curation.teacher.teach import teach
from dartlit.data.datasets.originals import find_originals
from dartlit.data.datasets.set_file import read_set_file
from dartlit.data.datasets.stored_set import LABELS
from dartlit.data.labels.json_file import fields_of, write_labels
from dartlit.data.labels.rows import TEACHER_LABELLED, Row
from dartlit.data.labels.shared_file import LabelsFile
from dartlit.domain.arrays import Floats
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.media.photo import Photo
from dartlit.media.read import ImageError

# It is told the share of the photos that are done.
OnProgress: TypeAlias = Callable[[float], None]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Teacher:
    models: Sequence[Detector]
    most_photos: int | None = None
    # The user's word that no photo holds a dart.
    no_darts: bool = False
    # Whether its rows go into the folder's own labels.json too.
    writes_labels: bool = False
    # Whether it also looks at what a person has labelled, in place of taking that as known.
    gives_second_opinions: bool = False

    def write_set(
        self, root: Path, images: Path | None, output: Path, on_progress: OnProgress | None = None
    ) -> None:
        """`output` gets the labels, and names the folder of the images, which stay where they are."""
        stated, labels = read_set_file(root), LabelsFile(root / LABELS)
        folder = stated.image_folder(root, images, None).root.absolute()
        writes = self.writes_labels and os.access(root, os.W_OK) and os.access(folder, os.W_OK)
        checked = {
            folder / path: row for path in labels.paths() if (row := labels.row(path)) and row.is_checked
        }
        files = photos_in(folder, folder if writes else output.absolute(), self.models[0])
        lessons = self._teach(files, checked, folder, on_progress)
        paths = {
            file: (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
            for file in lessons
        }
        taught = {
            file: _row_of(paths[file], lesson, labels.row(paths[file]))
            for file, lesson in lessons.items()
            if file not in checked
        }
        if not (rows := [*checked.values(), *taught.values()]):
            raise DartlitError(f"no board was found in any photo or video of {folder}")
        if writes and taught:
            _publish(labels, [row for file, row in taught.items() if lessons[file].is_scorable])
        write_labels(output / LABELS, [replace(row, id=str(number)) for number, row in enumerate(rows)])
        facts = {"images": str(folder), "crop": stated.crop, "board": stated.board and asdict(stated.board)}
        write_atomically(output / "set.json", json.dumps(facts).encode())
        doubted = lessons.keys() & checked if self.gives_second_opinions else ()
        said = LessonFile(
            unsure={paths[file]: list(points_of(lessons[file].unsure)) for file in taught},
            second_opinions={paths[file]: list(points_of(lessons[file].tips)) for file in sorted(doubted)},
        )
        write_atomically(output / LESSONS, json.dumps(said.model_dump()).encode())

    def _teach(
        self, files: Sequence[Path], checked: Mapping[Path, Row], folder: Path, on_progress: OnProgress | None
    ) -> dict[Path, Lesson]:
        """Of a person's rows, it looks only at those that are for training, and are of a whole photo."""
        originals = find_originals(list(checked.values()), folder)
        usable = {
            file: row.tips_xy
            for file, row in checked.items()
            if row.split in (None, "train") and originals.get(row.path, False) is False
        }
        known: dict[Path, Floats] = {} if self.gives_second_opinions else usable
        files = some_of(
            [file for file in files if file in usable or file not in checked], known, self.most_photos
        )
        opened: list[Path] = []

        def readable() -> Iterator[tuple[Path, Photo]]:
            for file in files:
                try:
                    yield file, Photo(file, self.models[0].manifest.input.size)
                    opened.append(file)
                except ImageError as error:
                    logger.warning("Leaving out a photo: %s", error)

        empty = dict.fromkeys(files if self.no_darts else (), np.empty((0, 2)))
        bar = iter(with_progress(range(len(files)), "Labelling"))

        def on_photo() -> None:
            number = next(bar)
            if on_progress:
                on_progress(round(number / len(files), 3))

        lessons = teach(self.models, readable(), empty | known, on_photo)
        for file in opened:
            if file not in lessons and file not in checked:
                logger.warning("Leaving out %s, in which no board was found", file)
        return lessons


def _row_of(path: str, lesson: Lesson, earlier: Row | None) -> Row:
    folder, _, name = path.rpartition("/")
    points = points_of(lesson.projection.calibration), points_of(lesson.tips)
    labelled_by = f"{TEACHER_LABELLED} {lesson.certainty:.2f}"
    return Row("", folder, name, *points, split=earlier.split if earlier else None, labelled_by=labelled_by)


def _publish(labels: LabelsFile, rows: Sequence[Row]) -> None:
    """Only a teacher's own earlier rows are replaced."""
    with labels.editing():
        first_id = len(labels.paths())
        for number, row in enumerate(rows):
            if (earlier := labels.row(row.path)) is None or earlier.certainty is not None:
                labels.put(row.path, (labels.fields(row.path) or {}) | fields_of(row), first_id + number)
    logger.info(
        "To correct the teacher's labels, the most doubtful first: dartlit label %s", labels.path.parent
    )
