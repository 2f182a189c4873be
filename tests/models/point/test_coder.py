import cv2
import numpy as np
import pytest

from dartlit.data.synthetic.lifelike.scene import invent_rows
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.detections import DART, Keypoints
from dartlit.domain.outcomes import judge
from dartlit.domain.selection import Selection
from dartlit.models.point.board_fit import roll_of
from dartlit.models.point.coder import BULL, CORNER, NEARNESS, VoteCoder
from tests.scenes import CLEAR_ROW

CODER = VoteCoder(640, 0.02)


def read(targets, coder=CODER):
    return Selection().select(coder.read_targets(targets), coder.overlaps)


def test_boards_from_every_side_come_back_exactly():
    for row in invent_rows("val", 150, 0, STANDARD_BOARD):
        seen = read(CODER.encode(row.keypoints))
        if row.calibration_xy is None:
            assert seen.calibration is None
        else:
            assert np.abs(seen.calibration - row.calibration_xy).max() * 640 < 0.01


def test_benchmark_rows_keep_their_totals(benchmark_rows):
    rows = benchmark_rows[::16]
    outcomes = [
        judge(read(CODER.encode(row.keypoints)), row.calibration_xy, row.tips_xy, STANDARD_BOARD)
        for row in rows
    ]
    assert all(outcome.board_found for outcome in outcomes)
    # Two tips within 7 px share their votes.
    assert sum(outcome.score_error > 0 for outcome in outcomes) <= 0.01 * len(rows)


def test_hidden_and_false_corners_do_not_move_the_board():
    (target,) = CODER.encode(CLEAR_ROW.keypoints)
    target[CORNER:BULL, :30, 40:] = 0
    for row, column in ((5, 5), (30, 30), (50, 25), (70, 72), (44, 60)):
        target[CORNER, row, column : column + 2] = 1
    assert np.abs(read([target]).calibration - CLEAR_ROW.calibration_xy).max() * 640 < 0.01


def test_half_a_ring_is_no_board():
    (target,) = CODER.encode(CLEAR_ROW.keypoints)
    target[CORNER:BULL, :, :46] = 0
    assert read([target]).calibration is None


def test_noise_is_no_board():
    noise = np.random.default_rng(0).normal(-2, 2, (20, NEARNESS.stop + 4, 80, 80)).astype(np.float32)
    assert all(
        Selection().select(CODER.decode([head], 0.1), CODER.overlaps).calibration is None for head in noise
    )


@pytest.mark.parametrize("degrees", [-90, 40, 180])
def test_a_turned_camera_is_read_by_its_roll(degrees):
    xy, classes = CLEAR_ROW.keypoints
    xy = cv2.transform(xy[None], cv2.getRotationMatrix2D((0.5, 0.5), degrees, 1))[0]
    coder = VoteCoder(640, 0.02, roll_of(xy[:4]))
    assert np.abs(read(coder.encode(Keypoints(xy, classes)), coder).calibration - xy[:4]).max() < 1e-4


def test_a_tip_on_the_wall_is_dropped():
    xy, classes = CLEAR_ROW.keypoints
    seen = read(CODER.encode(Keypoints(np.vstack([xy, (0.05, 0.05)]), np.append(classes, DART))))
    assert len(seen.tips) == 2
