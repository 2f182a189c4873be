import numpy as np
import pytest

from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.orientation import Turn
from dartlit.domain.selection import Prediction
from dartlit.media.drawing import draw_prediction

CALIBRATION = 0.5 + STANDARD_BOARD.calibration_mm / 500


def label_at(turn, degrees):
    """The black box behind the number that is drawn in this direction."""
    seen = Prediction(turn.of(CALIBRATION), np.empty((0, 2)), np.empty(0))
    picture = draw_prediction(np.full((1000, 1000, 3), 255, np.uint8), seen)
    x, y = (500 + 2 * polar_to_board(182, degrees)).astype(int)
    near = picture[y - 30 : y + 30, x - 30 : x + 30]
    rows, columns = np.nonzero(~near.any(axis=2))
    return near[rows.min() : rows.max(), columns.min() : columns.max()]


@pytest.mark.parametrize(("turn", "twenty", "one"), [(Turn(5), 90, 108), (Turn(10, mirrored=True), 180, 162)])
def test_the_sector_numbers_follow_the_board(turn, twenty, one):
    np.testing.assert_array_equal(label_at(turn, twenty), label_at(Turn(), 0))
    np.testing.assert_array_equal(label_at(turn, one), label_at(Turn(), 18))
    assert label_at(turn, twenty).shape[1] > label_at(turn, one).shape[1]
