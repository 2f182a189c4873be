from dataclasses import replace

import numpy as np

from dartlit.data.sample import Sample
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.training.data.drift import drift
from tests.scenes import CLEAR_ROW

SINGLE = Sample.of(draw_row(CLEAR_ROW, 160, 0, STANDARD_BOARD), CLEAR_ROW.keypoints)
PAIRS = [drift(replace(SINGLE, before=SINGLE.image), np.random.default_rng(seed)) for seed in range(400)]


def test_a_single_picture_stays_as_it_is():
    assert drift(SINGLE, np.random.default_rng(0)) is SINGLE


def test_either_picture_may_turn_grey_alone():
    grey = {
        tuple(not np.ptp(picture, axis=2).any() for picture in (pair.image, pair.before)) for pair in PAIRS
    }
    assert {(False, False), (True, False), (False, True)} <= grey


def test_a_damaged_frame_is_covered_and_loses_only_the_darts_under_the_damage():
    damaged = [pair for pair in PAIRS if pair.covered is not None]
    assert 8 < len(damaged) < 40
    x, y = (SINGLE.darts.tips * 160).astype(int).T
    for pair in damaged:
        assert np.array_equal(pair.darts.tips, SINGLE.darts.tips[pair.covered[y, x] == 0])
    assert any(len(pair.darts) < len(SINGLE.darts) for pair in damaged)
