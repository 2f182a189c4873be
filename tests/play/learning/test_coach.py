import shutil
from contextlib import closing
from unittest import mock

import psutil
import pytest

from dartlit.errors import DartlitError
from dartlit.play.learning import coach
from dartlit.play.learning.finetuning import Finetuning
from dartlit.play.learning.work import Work
from dartlit.play.session import Session
from dartlit.play.web.views import state_of
from tests.homes import ask, load, throw_rendered, visit
from tests.playing import until
from tests.running import SAMPLES


@pytest.fixture
def played(session, monkeypatch):
    monkeypatch.setattr(coach, "_NEW_THROWS", 12)
    for _ in range(4):
        visit(session, 50, 95, 130)
    session.coach.idle_seconds = 0.01
    return session


@pytest.fixture
def makes_a_poor_model(monkeypatch):
    def run(self, work, workspace):
        (workspace / "made").mkdir(parents=True)
        return shutil.copyfile(SAMPLES / "export_v1.onnx", workspace / "made/model.onnx").parent

    monkeypatch.setattr(Finetuning, "run", run)


def finished(session):
    until(lambda: session.coach.attempt and not session.coach.running)
    return state_of(session)["learning"]


def process_of(session):
    return psutil.Process(until(lambda: session.coach.attempt and session.coach.attempt.work._process).pid)


def test_it_trains_by_itself_gives_way_to_a_throw_and_leaves_nothing_when_turned_off(played, tmp_path):
    played.start()
    process = process_of(played)
    copied = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("models/*/photos/**/*.*"))
    trained = [own for own in played.store.pictures.values() if own.split == "train"]
    assert copied == sorted(f"models/unfinished/photos/camera-1/{own.moment}.jpg" for own in trained)
    played.coach.idle_seconds = 600
    visit(played, 50)
    until(lambda: process.status() == psutil.STATUS_STOPPED)
    assert state_of(played)["learning"]["training"]["is_held"]
    played.coach.idle_seconds = 0.01
    until(lambda: process.status() != psutil.STATUS_STOPPED)
    ask(played, "improve-by-itself", on=False)
    learning = state_of(played)["learning"]
    assert (learning["training"], learning["error"], learning["labelled"]) == (None, "", 13)
    assert (process.is_running(), list(tmp_path.glob("models/*"))) == (False, [])


def test_what_a_player_asks_for_goes_on_during_play(played):
    ask(played, "improve")
    visit(played, 50)
    assert not played.coach.running.work.is_held
    with pytest.raises(DartlitError, match="already"):
        ask(played, "improve")


def test_a_failure_is_shown_and_waits_for_new_darts(played, monkeypatch):
    monkeypatch.setattr(Finetuning, "run", mock.Mock(side_effect=DartlitError("no board")))
    played.start()
    learning = finished(played)
    assert (learning["error"], learning["throws_to_wait"]) == ("no board", 12)


def test_a_model_that_cannot_be_opened_here_is_kept(played, makes_a_poor_model, monkeypatch):
    monkeypatch.setattr(played.models, "_load", mock.Mock(side_effect=DartlitError("no such device")))
    ask(played, "improve")
    learning = finished(played)
    assert (learning["error"], learning["in_use"]) == ("no such device", "starter")
    assert played.models.paths()["1"].exists()


def test_a_worse_model_is_listed_and_not_used(session, makes_a_poor_model):
    throw_rendered(session, visits=18)
    ask(session, "improve")
    learning = finished(session)
    trial = learning["models"][1]["trial"]
    assert (learning["in_use"], trial["is_better"], trial["has_too_few"]) == ("starter", False, False)
    assert [own["old"] > 50 > own["new"] for own in trial["figures"]] == [True, True]


def test_after_the_camera_has_moved_a_better_starter_comes_back(tmp_path):
    with closing(Session(tmp_path, [], load)) as session:
        throw_rendered(session, visits=1, camera=1)
    with closing(Session(tmp_path, [], load, SAMPLES / "export_v1.onnx")) as session:
        throw_rendered(session, visits=7, camera=1)
        assert not session.coach._has_moved_since_the_switch()
        throw_rendered(session, visits=7)
        session.coach.idle_seconds = 0.01
        session.start()
        learning = finished(session)
        assert (learning["error"], learning["in_use"], len(learning["models"])) == ("", "starter", 2)


def test_the_time_left_is_known_from_the_first_second_and_follows_the_pace():
    with mock.patch("time.monotonic", return_value=0) as clock:
        work = Work({"starting": 1, "training": 9}, expected_seconds=100)
        assert work.progress() == ("starting", 0, 0, 100, False)
        work.reach("training", 4 / 9)
        clock.return_value = 110
        work.hold()
        clock.return_value = 500
        assert work.progress() == ("training", 0.5, 110, 100, True)
        work.release()
        assert work.seconds == 110
