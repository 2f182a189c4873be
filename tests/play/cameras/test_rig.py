"""The real follower, on rendered frames."""

from unittest import mock

import numpy as np
import pytest

from dartlit.domain.homography import project
from dartlit.play.cameras import advice
from dartlit.play.cameras.rig import Rig
from dartlit.play.refusals import RefusedError
from dartlit.play.web.views import state_of
from tests.games import darts, film_camera, in_turned_frame, with_no_numerals
from tests.homes import ask, opened, rows_in, show, start, thrown


def turned(frame):
    return np.ascontiguousarray(np.rot90(frame, -1))


def mirrored(frame):
    return np.ascontiguousarray(with_no_numerals(frame)[:, ::-1])


def advice_of(session):
    return {line["code"] for line in state_of(session)["setup"]["cameras"][0]["advice"]}


def tap(session, radius_mm, degrees):
    ask(session, "twenty", camera=0, place=in_turned_frame(radius_mm, degrees))


@pytest.mark.parametrize(
    ("after_restart", "visits"),
    [
        ([darts(0), darts(), darts(1)], ["20", "6"]),
        ([darts(), darts(1)], ["20", "6"]),
        ([darts(0), darts(0, 1), darts()], ["20 6", ""]),
    ],
    ids=["pulled after", "pulled meanwhile", "thrown on"],
)
def test_a_restart_in_the_middle_of_a_visit_loses_no_takeout(tmp_path, after_restart, visits):
    with opened(tmp_path) as session:
        show(session, darts(), darts(0))
    with opened(tmp_path) as session:
        show(session, *after_restart)
        assert thrown(session) == visits


def test_a_standing_dart_that_the_model_misses_after_a_restart_does_not_pass_the_turn(tmp_path):
    with opened(tmp_path) as session:
        show(session, darts(), darts(0))
    with opened(tmp_path) as session, mock.patch.object(Rig, "_find_tips_mm", return_value=np.empty((0, 2))):
        show(session, darts(0))
        assert thrown(session) == ["20"]


def test_a_false_tip_in_the_first_picture_costs_no_picture_or_correction(session):
    with mock.patch.object(Rig, "_find_tips_mm", return_value=np.array([[-60.0, 20.0]])):
        show(session, darts(), darts(0))
        (dart,), (picture,) = session.referee.game.darts, session.store.pictures
        note = ask(session, "correct", game=1, dart=dart, board_mm=(1, -130), picture=picture)
        assert ("It is kept if" in note, rows_in(session)) == (True, [])
        show(session, darts())
    assert [(len(row.tips), row.is_model_labelled) for row in rows_in(session)] == [(1, False)]


def test_pictures_with_a_dart_from_before_the_cameras_get_no_label(session):
    show(session, darts(0), darts(0, 1), darts(), darts(2))
    assert (thrown(session), [len(row.tips) for row in rows_in(session)]) == (["6", "19"], [1])


def test_the_tapped_sector_is_the_twenty_after_a_restart_too(tmp_path):
    with opened(tmp_path) as session:
        start(session)
        show(session, darts(), alter=with_no_numerals)
        assert "numerals_unread" in advice_of(session)
        with pytest.raises(RefusedError, match="in no sector"):
            tap(session, 240, 0)
        tap(session, 130, 18)
        tap(session, 130, 5)
        with pytest.raises(RefusedError, match="still can't be read"):
            ask(session, "read-numerals", camera=0)
        show(session, darts(1), darts(), alter=with_no_numerals)
    with opened(tmp_path) as session:
        show(session, darts(), darts(1), alter=with_no_numerals)
        assert (thrown(session), "numerals_unread" in advice_of(session)) == (["6", "6"], False)


def test_setting_the_twenty_scores_a_standing_dart_again_and_leaves_its_tip_in_place(session):
    show(session, darts(), alter=with_no_numerals)
    tap(session, 130, 36)
    show(session, darts(1), alter=with_no_numerals)
    (before,), guessed = rows_in(session), thrown(session)
    tap(session, 130, 0)
    show(session, darts(1, 2), alter=with_no_numerals)
    first, second = rows_in(session)
    assert (guessed, thrown(session)) == (["4"], ["6 19"])
    np.testing.assert_allclose([first.tips[0], second.tips[0]], [before.tips[0]] * 2, atol=0.004)
    np.testing.assert_allclose(first.calibration, second.calibration, atol=0.004)


def test_a_mirror_image_can_be_declared(tmp_path):
    with opened(tmp_path) as session:
        show(session, darts(), alter=mirrored)
        x, y = in_turned_frame(130, 0)
        ask(session, "twenty", camera=0, place=(1 - x, y))
        ask(session, "twenty", camera=0, flip=True)
    with opened(tmp_path) as session:
        show(session, darts(), darts(1), alter=mirrored)
        assert thrown(session) == ["6"]


@pytest.mark.parametrize("restarts", [False, True])
def test_numerals_that_become_clear_overrule_a_wrong_twenty(tmp_path, restarts):
    session = opened(tmp_path).thing
    show(session, darts(), alter=with_no_numerals)
    tap(session, 130, 36)
    if restarts:
        session.close()
        session = opened(tmp_path).thing
    # So great a change is taken for an arm at first.
    show(session, *[darts()] * 7, alter=turned)
    with pytest.raises(RefusedError, match="say otherwise"):
        tap(session, 130, 36)
    assert ("twenty_overruled" in advice_of(session), session.store.settings.twenties) == (True, ())
    twenty = project(film_camera()._view.board_to_px, np.array([-26.6, -167.9]))
    np.testing.assert_allclose(session.rig.board(0).calibration_px[0], [640 - twenty[1], twenty[0]], atol=4)
    session.close()


@pytest.mark.parametrize(("seconds", "is_said"), [(5, False), (9, True)])
def test_the_board_is_called_blocked_only_after_longer_than_a_takeout(seconds, is_said):
    adviser, frame = advice.Adviser(), np.full((8, 8, 3), 200, np.uint8)
    for now, is_blocked in (0, False), (seconds, True):
        with mock.patch.object(advice, "time", mock.Mock(monotonic=lambda now=now: now)):
            adviser.update(advice.CameraState(None, is_blocked), frame, False, False, True)
    assert ("blocked" in dict(adviser.advice)) == is_said
