import csv

import numpy as np
import pytest

from dartlit import Board, score_darts
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import project

POINTS = STANDARD_BOARD.calibration_mm
OBLIQUE = np.array([[1.3, 0.2, 400], [-0.1, 1.8, 380], [0.001, -0.0005, 1]])


@pytest.mark.parametrize(
    ("radius", "degrees", "segment", "value"),
    [
        (0, 0, "DB", 50),
        (6.36, 0, "B", 25),
        (15.91, 0, "20", 20),
        (97.39, 18, "1", 1),
        (97.41, 0, "T20", 60),
        (107.39, 198, "T19", 57),
        (107.41, 90, "6", 6),
        (160.01, 180, "D3", 6),
        (169.99, 270, "D11", 22),
        (170.01, 0, "0", 0),
        (50, -8.99, "20", 20),
        (50, -9.01, "5", 5),
    ],
)
@pytest.mark.parametrize(
    "view", [np.eye(3), OBLIQUE, np.diag([1e-3, -1e-3, 1])], ids=["flat", "oblique", "y-up"]
)
def test_segments(view, radius, degrees, segment, value):
    [score] = score_darts(project(view, POINTS), project(view, polar_to_board([radius], degrees)))
    assert (score.segment, score.value) == (segment, value)


def test_a_point_on_a_wire_belongs_to_the_inner_ring():
    segments = [STANDARD_BOARD.score_at(0, -radius).segment for radius in STANDARD_BOARD.radii_mm]
    assert segments == ["DB", "B", "20", "T20", "20", "D20"]


def test_another_board():
    assert score_darts(POINTS, [[0, -98]], Board(treble_inner_mm=99))[0].segment == "20"
    with pytest.raises(ValueError, match="must grow"):
        Board(bull_mm=5)


def test_no_darts():
    assert score_darts(POINTS.tolist(), []) == []


@pytest.mark.parametrize(
    ("calibration", "reason"),
    [
        (POINTS[[0, 0, 2, 3]], "repeated: top and bottom"),
        (np.zeros((4, 2)), "repeated"),
        ([[0, 0], [1, 1], [2, 2], [3, 3]], "in a line"),
        ([[0, 0], [0, 2], [-1, 0], [1, 0]], "in a line"),
        (POINTS[[0, 3, 1, 2]], "crossed"),
        ([[0, 0.5], [0, 2], [-1, 0], [1, 0]], "crossed"),
        (POINTS[:3], "expected 4"),
        (POINTS * np.nan, "finite"),
    ],
)
def test_refuses_what_cannot_be_a_board(calibration, reason):
    with pytest.raises(ValueError, match=reason):
        score_darts(calibration, [])


@pytest.mark.parametrize(("tips", "reason"), [([1, 2], "shape"), ([[1, np.nan]], "finite")])
def test_refuses_bad_tips(tips, reason):
    with pytest.raises(ValueError, match=reason):
        score_darts(POINTS, tips)


def test_agrees_with_the_papers_code_on_every_row(real_data, benchmark_rows):
    with (real_data / "deepdarts" / "scores.csv").open() as file:
        expected = {line["row"]: (line["darts"].split(), int(line["total"])) for line in csv.DictReader(file)}
    scored = {row.id: score_darts(row.calibration, row.tips) for row in benchmark_rows}
    ours = {
        key: ([s.segment for s in scores], sum(s.value for s in scores)) for key, scores in scored.items()
    }
    assert ours == expected
