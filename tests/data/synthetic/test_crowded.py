import numpy as np

from dartlit.data.synthetic.crowded import crowded_rows
from dartlit.data.synthetic.scene import invent_rows
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_image_to_board, project

CROWDED, PLAIN = crowded_rows(60, 0, STANDARD_BOARD, 36), invent_rows("train", 60, 0, STANDARD_BOARD, 36)


def tips_mm(row):
    return project(fit_image_to_board(row.calibration_xy, STANDARD_BOARD), row.tips_xy)


def share_beside_a_wire(rows):
    steps = polar_to_board(1.0, np.arange(0, 360, 45))
    tips = np.vstack([tips_mm(row) for row in rows if row.tips])
    return np.mean([len({STANDARD_BOARD.score_at(*point) for point in tip + steps}) > 1 for tip in tips])


def share_in_a_clump(rows):
    places = [tips_mm(row) @ [1, 1j] for row in rows if row.tips]
    return np.mean(np.concatenate([(abs(tips[:, None] - tips) < 25).sum(1) > 1 for tips in places]))


def test_rows_repeat_and_hold_many_darts():
    assert crowded_rows(5, 0, STANDARD_BOARD, 36) == CROWDED[:5] != crowded_rows(5, 1, STANDARD_BOARD, 36)
    assert all(12 <= len(row.tips) <= 36 for row in CROWDED)


def test_more_darts_stand_beside_a_wire_and_fewer_in_a_clump():
    assert share_beside_a_wire(CROWDED) > 1.5 * share_beside_a_wire(PLAIN)
    assert share_in_a_clump(CROWDED) < 0.5 * share_in_a_clump(PLAIN)
