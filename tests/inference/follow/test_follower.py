from dataclasses import replace

import cv2
import numpy as np
import pytest

from dartlit import Follower, Scorer
from dartlit.data.synthetic.film.script import Moment
from dartlit.inference.detector import Detector
from dartlit.media.cameras import timed_frames
from dartlit.models.starter import STARTER
from tests.games import SEGMENTS, darts, film_camera, words
from tests.scenes import turned

FIRST, SECOND, THIRD = SEGMENTS


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


def follow(scorer, *rows, frames=3):
    """A row is a moment or a picture for each camera, or None, and stays for some frames."""
    rows = [row if isinstance(row, list) else [row] for row in rows]
    follower, events = Follower(scorer, len(rows[0])), []
    for index, row in enumerate(row for row in rows for _ in range(frames)):
        pictures = [
            film_camera(at).shoot(own) if isinstance(own, Moment) else own for at, own in enumerate(row)
        ]
        events += follower.feed(*pictures, time=index / 5)
    return events


def test_a_visit_whose_darts_are_pulled_one_at_a_time(scorer):
    pulling = [darts(0, 1, 2, hand=(2, 1.0)), darts(0, 1), darts(0, 1, hand=(1, 1.0)), darts(0), darts()]
    events = follow(scorer, darts(), darts(0), darts(0, 1), darts(0, 1, 2), *pulling, darts(1))
    assert words(events) == [*SEGMENTS, "takeout", SECOND]
    board, throw, second, *_, takeout, last = events
    assert (board["event"], board["camera"], board["warnings"]) == ("board", 0, [])
    assert list(throw)[:5] == ["event", "frame", "time", "visit", "dart"]
    assert (throw["frame"], throw["time"], throw["value"]) == (4, 0.8, 20)
    assert second["board_mm"] == pytest.approx([70, 0], abs=4)
    assert takeout == {"event": "takeout", "frame": 25, "time": 5.0, "visit": 1, "total": 45}
    assert (last["visit"], last["dart"]) == (2, 1)


@pytest.mark.parametrize(
    "disturbed",
    [
        darts(0, light=(0.6, 0.55, 0.5)),
        darts(0, light=(0.0, 0.0, 0.0)),
        darts(0, shadow=(1, 0.5)),
        darts(0, defocus=0.006),
        darts(0, shake=0.006),
        darts(0, hand=(1, 1.0)),
        Moment({0: 2.0}),
    ],
    ids=["dimmed", "dark", "shadow", "focus", "shake", "hand", "sag"],
)
def test_a_disturbance_is_no_event(scorer, disturbed):
    events = follow(scorer, darts(), darts(0), disturbed, darts(0), darts())
    assert [event["frame"] for event in events if event["event"] != "board"] == [4, 13]


@pytest.mark.parametrize(("blurred", "frame"), [(1, 7), (12, 29)], ids=["for a moment", "for good"])
def test_a_picture_that_has_lost_its_focus_is_waited_out(scorer, blurred, frame):
    events = follow(scorer, darts(), *[darts(0, defocus=0.003)] * blurred, darts(0))
    assert [(event["segment"], event["frame"]) for event in events[1:]] == [(FIRST, frame)]


def test_once_the_board_is_known_the_net_sees_only_what_changed():
    model, areas = Detector.load(STARTER), []
    run = model.run
    model.run = lambda image: areas.append(image.shape[0] * image.shape[1] / 640**2) or run(image)
    visit = [darts(0), darts(0, 1), darts(0, 1, 2), darts()]
    follower = Follower(Scorer(model))
    for moment in [darts(), *visit, *visit]:
        follower.feed(film_camera().shoot(moment), time=None)
    areas.clear()
    events = [
        event for moment in visit[:3] for event in follower.feed(film_camera().shoot(moment), time=None)
    ]
    assert words(events) == SEGMENTS
    assert 0 < sum(areas) < 1.2


def test_a_soft_shadow_of_a_darts_size_is_no_throw(scorer):
    board = film_camera().shoot(darts())
    shade = cv2.GaussianBlur(cv2.line(np.ones((640, 640)), (230, 400), (300, 440), 0.5, 22), (0, 0), 9)
    assert words(follow(scorer, board, (board * shade[..., None]).astype(np.uint8))) == []


def test_a_knocked_camera_finds_the_board_again_and_keeps_the_visit(scorer):
    pose = (0.07, -0.05, 6.0)
    events = follow(scorer, darts(), darts(0), *(darts(*own, pose=pose) for own in ([0], [0, 1], [])))
    assert [event["event"] for event in events] == ["board", "throw", "board", "throw", "takeout"]
    assert words(events) == [FIRST, SECOND, "takeout"]


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_board_that_is_turned_scores_as_before(scorer, degrees):
    pictures = [turned(film_camera().shoot(own), [[0, 0]], degrees)[0] for own in (darts(), darts(1))]
    assert words(follow(scorer, darts(), *pictures)) == [SECOND]


def test_a_camera_that_zooms_about_the_bull_finds_the_rings_again(scorer):
    zoom = cv2.getRotationMatrix2D((325, 324), 0, 0.75)
    pictures = [cv2.warpAffine(film_camera().shoot(own), zoom, (640, 640)) for own in (darts(), darts(1))]
    *_, throw = follow(scorer, darts(), *pictures)
    assert throw["board_mm"] == pytest.approx([70, 0], abs=4)


def test_what_is_in_the_first_picture_is_no_event_in_a_video_and_a_throw_in_stills(scorer):
    assert words(follow(scorer, darts(0, 1), darts(), darts(2))) == [THIRD]
    follower = Follower(scorer)
    told = [
        words(follower.feed(film_camera().shoot(own), time=None)) for own in (darts(0), darts(0, 1), darts(2))
    ]
    assert told == [[FIRST], [SECOND], ["takeout", THIRD]]


def test_cameras_that_are_blocked_late_or_unplugged_are_left_out(scorer):
    one, two, hand = darts(0), darts(0, 1), darts(0, hand=(1, 1.0))
    rows = [
        [darts()] * 3,
        [one, one, darts()],
        [one] * 3,
        [two, hand, two],
        [two] * 3,
        [darts(), darts(), None],
    ]
    assert words(follow(scorer, *rows, frames=4)) == [FIRST, SECOND, "takeout"]


def test_a_model_with_one_input_follows_too():
    model = Detector.load(STARTER)
    form = model.manifest.input.model_copy(update={"before": False})
    model.manifest = model.manifest.model_copy(update={"input": form})
    events = follow(Scorer(model), darts(), darts(0), darts())
    assert [event["event"] for event in events] == ["board", "throw", "takeout"]


def test_the_net_rests_while_nothing_happens(scorer, monkeypatch):
    follower = Follower(scorer)
    assert (
        len(
            [event for index in range(3) for event in follower.feed(film_camera().shoot(darts()), time=index)]
        )
        == 1
    )
    monkeypatch.setattr(scorer._model, "run", None)
    for index in range(3, 40):
        flickering = replace(darts(), light=(np.random.default_rng(index).uniform(0.8, 1),) * 3)
        assert follower.feed(film_camera().shoot(flickering), time=index) == []


def test_wrong_use_is_named(scorer):
    follower, picture = Follower(scorer), np.zeros((4, 4, 3), np.uint8)
    assert follower.feed(picture, time=2) == []
    with pytest.raises(ValueError, match="never go back"):
        follower.feed(picture, time=1)
    with pytest.raises(ValueError, match="each of 1 cameras, got 2"):
        follower.feed(picture, picture, time=3)


def test_a_real_recording(scorer, real_data):
    follower, frames = Follower(scorer), timed_frames(real_data / "field/videos/lamp.avi")
    events = [event for seconds, frame in frames for event in follower.feed(frame, time=seconds)][1:]
    assert [event["event"] for event in events] == (["throw"] * 3 + ["takeout"]) * 2
    assert [event["time"] for event in events] == pytest.approx(
        [16.5, 19.5, 22.5, 27, 31, 34, 37, 41.5], abs=1
    )


def test_a_stream_that_sends_only_changes_may_begin_just_before_a_throw(scorer):
    follower, camera = Follower(scorer), film_camera()
    sent = {0.0: darts(), 0.6: darts(0), 0.7: darts(0), 3.0: darts(0, 1), 3.1: darts(0, 1), 3.2: darts(0, 1)}
    events = [event for at, moment in sent.items() for event in follower.feed(camera.shoot(moment), time=at)]
    assert words(events) == [FIRST, SECOND]
