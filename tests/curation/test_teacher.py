import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dartlit.curation.teacher import sequence
from dartlit.curation.teacher.cameras import with_other_cameras
from dartlit.curation.teacher.lesson import Lesson
from dartlit.curation.teacher.lesson_file import LESSONS, LessonFile
from dartlit.curation.teacher.photos import some_of
from dartlit.curation.teacher.teach import teach
from dartlit.curation.teacher.views import Answer
from dartlit.data.labels.rows import Row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE
from dartlit.domain.outcomes import match_tips
from dartlit.domain.projection import Projection
from dartlit.inference.changes import is_near
from dartlit.media.photo import Photo
from dartlit.models.starter import STARTER
from tests.games import rendered_visits
from tests.homes import load
from tests.running import SAMPLES

FACE_ON = Projection(STANDARD_BOARD.calibration_mm / 500 + 0.5)


def evening():
    """Each photo, and where its darts are on the board. No dart hides another."""
    return [
        (Path(f"{number}-{count}.jpg"), crop, np.array([place for place, _ in darts[:count]]))
        for number, darts in enumerate(rendered_visits(0)[6:9])
        for count, (_, crop) in enumerate(darts, 1)
    ]


def taught(photos):
    return teach([load(STARTER)], [(file, Photo(crop.image, 640)) for file, crop, _ in photos], {})


def test_it_labels_a_sequence():
    photos = evening()
    lessons = taught(photos)
    found = [
        len(match_tips(mm, crop.projection.to_board(lessons[file].tips), 4)) for file, crop, mm in photos
    ]
    assert (sum(found) >= 17, sum(len(lesson.tips) for lesson in lessons.values()) <= 18) == (True, True)


def test_a_dart_stands_in_the_next_picture_a_mark_is_none_and_what_is_unexplained_teaches_nothing(
    monkeypatch,
):
    photos = evening()
    first, second, third = (photos[2][1].projection.to_image(place) for place in photos[2][2])
    mark = photos[0][1].projection.to_image(np.array([-150.0, -100]))
    # A model that sees a mark everywhere, the first dart only as it lands, and of the rest only the second.
    sights = iter([[mark, first], [mark, second], [mark, second], *[[mark]] * 6])
    monkeypatch.setattr("dartlit.inference.follow.placement.window_for", lambda *_: WHOLE)
    monkeypatch.setattr(
        sequence,
        "mean_answer",
        lambda *_: Answer(Detections.of_darts(xy := np.array(next(sights)), np.full(len(xy), 0.9)), None),
    )
    lessons = list(taught(photos).values())
    assert [len(lesson.tips) for lesson in lessons] == [1, 2, 2, 0, 0, 0, 0, 0, 0]
    assert len(match_tips(lessons[2].tips, np.array([first, second]), 0.003)) == 2
    assert [is_near(third, lesson.unsure, 0.04) for lesson in lessons[:3]] == [False, False, True]
    assert lessons[2].certainty < lessons[1].certainty


def lesson(*tips):
    """Each tip is its height above the bull, and its confidence."""
    xy = FACE_ON.to_image(np.reshape([(0, -height) for height, _ in tips], (-1, 2)))
    return Lesson(FACE_ON, WHOLE, Detections.of_darts(xy, np.array([sure for _, sure in tips])), xy[:0], 3)


@pytest.mark.parametrize(
    ("seen", "heights"),
    [
        ([[(50, 0.2)], [(51, 0.9)]], [50]),
        ([[(50, 0.9)], []], [50]),  # one other camera may be blind to it
        ([[(50, 0.9)], [], []], []),
        ([[], [(50, 0.9)]], []),
        ([[], [(50, 0.9)], [(52, 0.9)]], [51]),
    ],
)
def test_other_cameras_confirm_add_and_refute(seen, heights):
    lessons = {
        Path(f"{camera}/{name}"): lesson((name * 20, 0.9)) for camera in range(len(seen)) for name in range(5)
    }
    lessons |= {Path(f"{camera}/last"): lesson(*tips) for camera, tips in enumerate(seen)}
    tips = with_other_cameras(lessons)[Path("0/last")].tips
    assert (-FACE_ON.to_board(tips)[:, 1]).round().tolist() == heights


def test_folders_of_other_days_are_not_taken_for_cameras():
    lessons = {
        Path(f"{day}/{name}"): lesson((name * 9 + day * 50, 0.9)) for day in range(3) for name in range(5)
    }
    assert [len(own.tips) for own in with_other_cameras(lessons).values()] == [1] * 15


def test_of_many_photos_it_takes_whole_runs_and_first_those_with_a_correction():
    files = [Path(str(number)) for number in range(400)]
    assert some_of(files, [files[130]], 80) == files[120:160] + files[360:]


def test_stored_lessons_mark_what_is_unsure_and_blend_with_a_persons_tips(tmp_path):
    shutil.copyfile(SAMPLES / "lessons_v1.json", tmp_path / LESSONS)
    said = LessonFile.read(tmp_path)
    row = Row("1", "day", "1.jpg", tuple(map(tuple, FACE_ON.calibration.tolist())), ((0.5, 0.3), (0.4, 0.6)))
    assert said.applied_to(row, 0.5) == replace(row, unsure=((0.25, 0.5),))
    blended = said.applied_to(replace(row, name="2.jpg"), 0.5)
    assert (blended.tips, blended.unsure) == (((0.505, 0.3),), ((0.4, 0.6), (0.7, 0.7)))
