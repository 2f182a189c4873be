"""From photos to lessons."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from dartlit.curation.teacher.cameras import with_other_cameras
from dartlit.curation.teacher.lesson import Lesson, unexplained_in
from dartlit.curation.teacher.sequence import Evidence, weigh_shot
from dartlit.curation.teacher.shots import Shot, shots_of
from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Detections
from dartlit.domain.projection import Lens, Projection
from dartlit.inference.detector import Detector
from dartlit.media.photo import Photo


def teach(
    models: Sequence[Detector],
    photos: Iterable[tuple[Path, Photo]],
    known: Mapping[Path, Floats],
    on_photo: Callable[[], None] = lambda: None,
) -> dict[Path, Lesson]:
    """`photos` are in the order in which each folder's were taken. One with no board gets no lesson.

    `known` has the tips that a person has labelled. They also teach the photos beside theirs.
    """
    lessons: dict[Path, Lesson] = {}
    for _, folder in groupby(photos, key=lambda photo: photo[0].parent):
        for shot in shots_of(models[0], folder):
            lessons |= _lessons_of(models, shot, weigh_shot(models, shot, known, on_photo))
    return with_other_cameras(lessons)


def _lessons_of(
    models: Sequence[Detector], shot: Shot, evidence: Sequence[Evidence]
) -> Iterator[tuple[Path, Lesson]]:
    placement, most_darts = shot.placement, models[0].manifest.selection.max_darts
    lens = Lens.of(placement.size, placement.lens.distortion)
    for picture, (tips, foreground, _) in zip(shot.pictures, evidence, strict=True):
        projection = Projection(shot.to_photo(picture, placement.calibration), placement.board, lens)
        candidates = Detections.of_darts(shot.to_photo(picture, tips.xy), tips.confidences)
        unexplained = shot.to_photo(picture, unexplained_in(foreground, tips))
        yield (
            picture.file,
            Lesson(projection, placement.window, candidates, unexplained, most_darts, placement.is_scorable),
        )
