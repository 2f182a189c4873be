from dataclasses import replace

import numpy as np
import pytest

from dartlit.data.synthetic.scene import draw_row, invent_rows
from dartlit.domain.board import STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.homography import fit_homography, project
from tests.blobs import distance_to_blob

ROWS = invent_rows("train", 200, 0, STANDARD_BOARD)


def draw(row, size=800):
    return draw_row(row, size, 0, STANDARD_BOARD).astype(int)


def test_rows_vary_and_repeat():
    assert {len(row.tips) for row in ROWS} == {0, 1, 2, 3}
    assert invent_rows("train", 5, 0, STANDARD_BOARD) == ROWS[:5]
    others = invent_rows("val", 200, 0, STANDARD_BOARD) + invent_rows("train", 200, 1, STANDARD_BOARD)
    assert len({row.calibration for row in ROWS + others}) == 600
    np.testing.assert_array_equal(draw(ROWS[0], 64), draw(ROWS[0], 64))


@pytest.mark.parametrize("row", ROWS[:4], ids=lambda row: row.id)
def test_the_board_is_where_its_labels_say(row):
    image = draw(replace(row, tips=()))
    board_to_image = fit_homography(STANDARD_BOARD.calibration_mm, row.calibration_xy)
    x, y = (800 * project(board_to_image, polar_to_board(165, WIRE_DEGREES + 9))).astype(int).T
    redness = image[..., 0] - image[..., 1]
    assert (redness[y, x] > 0).tolist() == [True, False] * 10
    bull = (redness > 0.6 * redness[y, x].max())[..., None]
    assert distance_to_blob(bull, project(board_to_image, np.zeros(2)), reach=18) < 0.3


@pytest.mark.parametrize("row", [row for row in ROWS if len(row.tips) == 1][:4], ids=lambda row: row.id)
def test_a_dart_reaches_its_label(row):
    # The light is drawn after the darts, so the bare board has its dart far outside the frame.
    changed = np.argwhere((draw(row) != draw(replace(row, tips=((0.5, -1.0),)))).any(axis=2))[:, ::-1] + 0.5
    assert np.linalg.norm(changed - 800 * row.tips_xy, axis=1).min() < 1
