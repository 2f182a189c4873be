import cv2
import numpy as np
import pytest

from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_homography, project
from dartlit.inference.detector import Detector
from dartlit.inference.follow.landmarks import track_board
from dartlit.inference.see import see
from dartlit.media.photo import Photo
from dartlit.models.starter import STARTER
from tests.games import darts, film_camera


def camera():
    """Its board has a full number ring."""
    return film_camera(seed=30)


@pytest.fixture(scope="module")
def board():
    image = camera().shoot(darts())
    return image, see(Detector.load(STARTER), Photo(image, 640), cropped=True).prediction.calibration


def shifted(image, x, y):
    return cv2.warpAffine(image, np.array([[1, 0, x], [0, 1, y]], float), image.shape[:2])


def test_a_slip_is_measured_past_three_darts_and_a_change_of_light(board):
    before, calibration = board
    image = cv2.convertScaleAbs(shifted(camera().shoot(darts(0, 1, 2)), 1, -0.5), alpha=0.95)
    slip_px = 640 * (calibration - project(track_board(before, image, calibration), calibration))
    np.testing.assert_allclose(slip_px, [[1, -0.5]] * 4, atol=0.2)


def test_a_knock_is_left_to_the_full_alignment(board):
    before, calibration = board
    assert track_board(before, shifted(before, 7, 0), calibration) is None


def test_so_is_a_number_ring_that_was_moved(board):
    before, calibration = board
    to_px = fit_homography(STANDARD_BOARD.calibration_mm, calibration * 640 - 0.5)
    turn = to_px @ np.vstack([cv2.getRotationMatrix2D((0, 0), 36, 1), [0, 0, 1]]) @ np.linalg.inv(to_px)
    face = project(to_px, polar_to_board(180, np.arange(360))).astype(np.int32)
    inside = cv2.fillPoly(np.zeros((640, 640), np.uint8), [face], 1)
    image = cv2.copyTo(before, inside, cv2.warpPerspective(before, turn, (640, 640)))
    assert track_board(before, image, calibration) is None
