from dataclasses import replace

import cv2
import numpy as np
import pytest

from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.sample import DartState
from dartlit.data.synthetic.lifelike.dart import Dart
from dartlit.data.synthetic.lifelike.dart_style import random_style
from dartlit.data.synthetic.lifelike.mirror import Mirror
from dartlit.data.synthetic.lifelike.scene import draw_row, invent_rows
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.lifelike.sprite import lay_over
from dartlit.data.synthetic.lifelike.throws import crowd, random_tips
from dartlit.data.synthetic.lifelike.view import View
from dartlit.data.synthetic.lifelike.visits import Visits
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.verify import shows_board
from tests.scenes import CLEAR_ROW

ROWS = invent_rows("train", 300, 0, STANDARD_BOARD)
BOARDS = [row for row in ROWS if row.calibration_xy is not None]


def test_a_row_always_draws_the_same_picture():
    first, again, other = (draw_row(BOARDS[0], 320, seed, STANDARD_BOARD) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_splits_share_no_board_and_some_rows_have_none():
    val = invent_rows("val", 300, 0, STANDARD_BOARD)
    assert not {row.calibration for row in BOARDS} & {row.calibration for row in val}
    assert 0 < len(ROWS) - len(BOARDS) < 20
    assert {len(row.tips) for row in BOARDS} == {0, 1, 2, 3}


def test_the_rows_are_those_that_stored_runs_were_trained_on():
    last = invent_rows("train", 200, 0, STANDARD_BOARD, 10)[-1]
    assert (last.calibration[0], last.tips[-1]) == ((0.5168, 0.141529), (0.848546, 0.719657))


@pytest.mark.parametrize(("trebles_p", "least", "most"), [(0, 0.03, 0.1), (1, 0.3, 0.5)])
def test_darts_can_be_aimed_at_trebles(trebles_p, least, most):
    tips = random_tips(np.random.default_rng(0), 1000, STANDARD_BOARD, trebles_p)
    assert least < np.mean([STANDARD_BOARD.score_at(*tip).segment[0] == "T" for tip in tips]) < most


def test_wear_is_pale_on_dark_sectors_and_dark_on_pale_ones():
    dark, pale = (
        weather(np.full((400, 400, 3), level, np.uint8), np.random.default_rng(0)) for level in (10, 240)
    )
    assert (dark.min(), pale.max()) == (10, 240)
    assert dark.max() > 40
    assert pale.min() < 210


def test_the_board_is_painted_where_its_label_says():
    for row in BOARDS[:20]:
        image = draw_row(replace(row, tips=()), 480, 0, STANDARD_BOARD)
        assert shows_board(image, row.calibration_xy)
        assert not shows_board(image, row.calibration_xy + 0.04)


@pytest.mark.parametrize("size", [32, 33, 100])
def test_any_size_draws(size):
    assert {draw_row(row, size, 0, STANDARD_BOARD).shape for row in ROWS[:30]} == {(size, size, 3)}


@pytest.mark.parametrize("lean", [(0.7, 0), (-0.7, 0), (0, 0.7), (0, -0.7)])
def test_a_dart_ends_at_its_tip(lean):
    rng, size = np.random.default_rng(0), 1600
    view = View.of(CLEAR_ROW.calibration_xy, size, 1500, STANDARD_BOARD)
    dart = Dart(random_style(rng), np.array([20.0, -30.0]), np.array(lean), rng)
    image = np.zeros((size, size, 3), np.uint8)
    sprite = dart.sprite(view, np.array([0, -500, -900]), Mirror(image, view, rng), size)
    lay_over(image, sprite._replace(rgba=sprite.rgba[..., [3, 3, 3, 3]]))
    pixels = cv2.findNonZero((image[..., 0] > 127).astype(np.uint8)).reshape(-1, 2)
    tip, tail = view.project(dart.tip + np.array([(0, 0, 0), (*lean, -1)]))
    along = (pixels - tip) @ (tail - tip) / np.linalg.norm(tail - tip)
    assert np.linalg.norm(pixels - tip, axis=1).min() < 1
    # No more than the point's own radius lies beyond the label.
    assert -4 < along.min() <= 0


def test_metal_mirrors_the_board_only_where_it_faces_it():
    size, view = 400, View.of(CLEAR_ROW.calibration_xy, 400, 1500, STANDARD_BOARD)
    image = np.zeros((size, size, 3), np.uint8)
    cv2.circle(image, view.project(np.array([30.0, 0, 0])).round().astype(int).tolist(), 14, (255, 0, 0), -1)
    # 30 mm over the bull, seen from straight on. These turn the ray 45° to the right, to the left, and back.
    across, out = np.cos(np.pi / 8), np.sin(np.pi / 8)
    normals = np.array([(across, 0, -out), (-across, 0, -out), (0, 0, -1)])
    mirror = Mirror(image, view, np.random.default_rng(0))
    right, left, room = mirror.seen_in(np.array([(0, 0, -30.0)] * 3), normals, np.array([0, 0, -1.0]))
    assert (right.tolist(), left.tolist()) == ([255, 0, 0], [0, 0, 0])
    assert room.min() == room.max() > 0


def test_rigs_look_steeply_from_every_side_and_their_boards_are_where_the_labels_say():
    rows = [
        row for row in invent_rows("train", 40, 0, STANDARD_BOARD, rigs_p=1) if row.calibration_xy is not None
    ]
    views = [
        View.guess(row.calibration_xy, 320, 1500, STANDARD_BOARD, np.random.default_rng(0)) for row in rows
    ]
    eyes = np.array([view.eye_mm for view in views])
    assert np.degrees(np.arctan2(np.hypot(*eyes[:, :2].T), -eyes[:, 2])).min() > 35
    assert len(set(map(tuple, np.sign(eyes[:, :2])))) == 4
    for row in rows[:6]:
        assert shows_board(draw_row(replace(row, tips=()), 320, 0, STANDARD_BOARD), row.calibration_xy)


def test_groups_fill_the_bull_and_no_two_darts_share_a_hole():
    rng = np.random.default_rng(0)
    sets = np.array([crowd(polar_to_board(120, [0, 120, 240]), rng) for _ in range(300)])
    assert 0.15 < (np.linalg.norm(sets, axis=2) < STANDARD_BOARD.bull_mm).mean() < 0.35
    assert np.linalg.norm(sets - np.roll(sets, 1, axis=1), axis=2).min() >= 4


def test_a_visit_changes_only_by_its_darts():
    whole = [row for row in BOARDS if len(row.tips) == 3][:4]
    visits = Visits(whole, 0, STANDARD_BOARD)
    assert [len(row.tips) for row in visits.rows] == [0, 1, 2, 3] * 4
    for place, row in enumerate(whole):
        pictures = [visits.read(own, 320) for own in visits.rows[4 * place : 4 * place + 4]]
        assert np.array_equal(pictures[-1], draw_row(row, 320, 0, STANDARD_BOARD))
        for (x, y), before, after in zip(
            (row.tips_xy * 320).astype(int), pictures, pictures[1:], strict=False
        ):
            changed = (before != after).any(axis=2)
            assert changed[y - 2 : y + 3, x - 2 : x + 3].any()
            assert changed.mean() < 0.25


def test_a_pair_differs_at_the_darts_that_came_or_went_and_where_it_is_covered():
    rows = [row for row in BOARDS if len(row.tips) == 3][:60]
    images = LifelikeImages(draw_row, 0, STANDARD_BOARD)
    samples = [images.sample(row, np.random.default_rng(seed), 320, True) for seed, row in enumerate(rows)]
    changes, covers = {state: [] for state in DartState}, []
    for pair in (sample for sample in samples if sample.before is not None):
        change = cv2.absdiff(*(cv2.blur(picture, (3, 3)) for picture in (pair.image, pair.before))).max(
            axis=2
        )
        for barrel, state in zip(pair.darts.joints[:, 1:3].mean(axis=1), pair.darts.states, strict=True):
            changes[state].append(cv2.getRectSubPix(change, (5, 5), (320 * barrel).tolist()).max())
        if pair.covered is not None:
            covers.append(np.median(change[pair.covered > 127]))
    stands, came, went = (
        np.median(changes[state]) for state in (DartState.STANDS, DartState.CAME, DartState.WENT)
    )
    assert min(came, went, max(covers)) > 3 * stands
