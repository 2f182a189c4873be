import numpy as np
import pytest

from dartlit import score_darts
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.framing import Box
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.orientation import Turn, is_mirrored, turn_towards, turn_within, twenty_degrees

FACE_ON = STANDARD_BOARD.calibration_mm + 400
OBLIQUE = np.array([[430.0, 120], [520, 700], [150, 450], [640, 350]])


@pytest.mark.parametrize(
    ("turn", "segments"),
    [
        (Turn(), ["20", "1", "6"]),
        (Turn(1), ["5", "20", "13"]),
        (Turn(10), ["3", "19", "11"]),
        (Turn(0, mirrored=True), ["20", "5", "11"]),
        (Turn(5, mirrored=True), ["6", "13", "20"]),
    ],
)
def test_a_turn_renames_the_sectors(turn, segments):
    tips = project(fit_homography(STANDARD_BOARD.calibration_mm, OBLIQUE), polar_to_board(130, [0, 18, 90]))
    assert [score.segment for score in score_darts(turn.of(OBLIQUE), tips)] == segments
    assert is_mirrored(turn.of(OBLIQUE)) == turn.mirrored


@pytest.mark.parametrize(
    ("given", "found"), [(0, 0), (14, 0), (-14, 0), (22, 36), (18, 18), (90, 90), (266, -108), (720 + 40, 36)]
)
def test_a_rough_direction_goes_to_a_sector_of_the_20s_colour(given, found):
    for board in (FACE_ON, Turn(4, mirrored=True).of(FACE_ON)):
        assert twenty_degrees(turn_towards(board, given).of(board)) == pytest.approx(found, abs=1e-6)


@pytest.mark.parametrize("sectors", range(20))
def test_an_exact_direction_gives_its_sector_from_any_side(sectors):
    assert turn_towards(OBLIQUE, twenty_degrees(Turn(sectors).of(OBLIQUE))) == Turn(sectors)


def test_a_turn_within_a_box_keeps_its_ellipse():
    top, right = [0.5, 0.2], [0.9, 0.4]
    np.testing.assert_allclose(project(turn_within(Box(0.1, 0.2, 0.9, 0.6), 90), np.array(top)), right)
