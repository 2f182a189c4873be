from dataclasses import replace

import cv2
import numpy as np
import pytest

from dartlit.data.synthetic.lifelike.dart import Dart
from dartlit.data.synthetic.lifelike.dart_style import random_style
from dartlit.data.synthetic.lifelike.mirror import Mirror
from dartlit.data.synthetic.lifelike.scene import draw_row, invent_rows
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.lifelike.sprite import lay_over
from dartlit.data.synthetic.lifelike.throws import random_tips
from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.board import STANDARD_BOARD
from dartlit.inference.verify import shows_board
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
