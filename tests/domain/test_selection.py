import numpy as np

from dartlit.domain.detections import Detections
from dartlit.domain.selection import Selection

BOARD = [(1, 0.9, 0.5, 0.1), (2, 0.9, 0.5, 0.9), (3, 0.9, 0.1, 0.5), (4, 0.1, 0.9, 0.5)]


def select(points, **thresholds):
    table = np.array(points)
    found = Detections(table[:, 2:], table[:, 1], table[:, 0].astype(int))
    return Selection(**thresholds).select(found, lambda kept: (kept.xy[:, None] == kept.xy).all(axis=2))


def test_keeps_the_best_point_of_each_class_and_the_best_darts():
    darts = [(0, confidence, confidence, 0.4) for confidence in (0.5, 0.8, 0.6, 0.7)]
    seen = select([(1, 0.6, 0.3, 0.3), *BOARD, *darts])
    np.testing.assert_allclose(seen.calibration, np.array(BOARD)[:, 2:])
    assert seen.confidences.tolist() == [0.8, 0.7, 0.6]


def test_darts_have_their_own_threshold():
    assert len(select([*BOARD, (0, 0.2, 0.5, 0.5)]).tips) == 0


def test_a_dart_on_a_calibration_point_survives_only_per_class():
    points = [*BOARD, (0, 0.8, 0.5, 0.1)]
    assert len(select(points).tips) == 1
    assert len(select(points, nms_per_class=False).tips) == 0


def test_missing_or_impossible_points_are_no_board():
    assert select(BOARD[:3]).calibration is None
    assert select([*BOARD[:3], (4, 0.9, 0.3, 0.5)]).calibration is None
