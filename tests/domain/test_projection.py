import cv2
import numpy as np
import pytest

from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import Box
from dartlit.domain.projection import Lens, Projection

POINTS = np.random.default_rng(0).random((50, 2))


def test_the_lens_is_opencvs_radial_model_about_the_middle():
    width, height = 1280, 720
    reach = np.hypot(width, height) / 2
    camera = np.array([[reach, 0, width / 2], [0, reach, height / 2], [0, 0, 1]])
    rays = np.column_stack([(POINTS - 0.5) * (width, height) / reach, np.ones(len(POINTS))])
    theirs = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), camera, np.array([0.2, 0, 0, 0]))[0][:, 0]
    assert Lens.of((width, height), 0.2).straighten(POINTS) * (width, height) == pytest.approx(theirs)


@pytest.mark.parametrize("distortion", [0, 0.1, 0.6])
def test_to_image_undoes_to_board_in_any_window(distortion):
    calibration, window = np.array([[0.5, 0.1], [0.6, 0.9], [0.2, 0.5], [0.9, 0.4]]), Box(0.1, -0.2, 0.8, 1.1)
    whole = Projection(calibration, lens=Lens.of((400, 300), distortion))
    part = Projection(window.from_image(calibration), lens=whole.lens.within(window))
    assert whole.to_board(calibration) == pytest.approx(STANDARD_BOARD.calibration_mm)
    assert part.to_image(whole.to_board(POINTS)) == pytest.approx(window.from_image(POINTS))
