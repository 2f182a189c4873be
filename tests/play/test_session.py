"""The demo, and recordings that are played more than once."""

import shutil
from unittest import mock

import pytest

from dartlit.play.cameras import inputs
from dartlit.play.web.game_views import history_view
from tests.games import darts, film
from tests.homes import ask, opened, rows_in, start, thrown, visit
from tests.playing import until


@pytest.fixture(autouse=True)
def no_waiting():
    """Recordings play as fast as they are followed, and the demo's darts are the test's."""
    clock = mock.Mock(monotonic=mock.Mock(side_effect=range(0, 10**9, 1000)))
    with mock.patch.object(inputs, "time", clock), mock.patch.object(inputs, "_demo_frames", list):
        yield


def test_the_demo_leaves_the_game_the_statistics_and_the_cameras_alone(tmp_path):
    with opened(tmp_path) as session:
        ask(session, "cameras", cameras=["browser:mine"])
        start(session, kind="x01")
        visit(session, 50)
        before = session.referee.game, history_view(session, 9), rows_in(session)
        ask(session, "cameras", cameras=["demo"])
        visit(session, 100)
        assert thrown(session) == ["T20", ""]
        start(session, kind="cricket")
        visit(session, 100)
        ask(session, "cameras", cameras=[])
        assert (session.cameras, session.referee.game) == (["browser:mine"], before[0])
        ask(session, "cameras", cameras=["demo"])
    with opened(tmp_path) as session:
        session.start()
        assert session.cameras == ["browser:mine"]
        assert (session.referee.game, history_view(session, 9), rows_in(session)) == before


def test_a_recording_is_scored_into_a_game_once_and_its_pictures_keep_their_split(tmp_path):
    video = film(tmp_path / "a.mp4", [darts(), darts(0), darts(), darts(1), darts()], rate=3)
    for source in video, shutil.copy(video, tmp_path / "b.mp4"):
        with opened(tmp_path, source) as session:
            session.start()
            until(lambda: session.rig.has_ended)
            assert (thrown(session), len(session.store.games)) == (["20", "6", ""], 1)
    with opened(tmp_path, video) as session:
        session.start()
        until(lambda: session.rig.has_ended)
        ask(session, "replay")
        until(lambda: session.rig.has_ended)
        assert (thrown(session), len(session.store.games)) == (["20", "6", ""], 2)
        assert [row.split for row in rows_in(session)] == ["train", "val"] * 2
