from dataclasses import replace

import numpy as np
import pytest

from dartlit.data.sample import Sample
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.orientation import is_mirrored
from dartlit.training.data.patches import Patches
from tests.blobs import distance_to_blob, draw_blobs
from tests.scenes import CLEAR_ROW

ROW = replace(CLEAR_ROW, tips=((0.52, 0.41),))
BLOB = Sample.of(draw_blobs(640, 640, ROW.tips_xy, sigma=3), ROW.keypoints)
RESAMPLING = Patches(3, 160, 8, tips_p=1, scale=1.6, turn_p=0.5)


@pytest.mark.parametrize("patches", [Patches(3, 160, 8, tips_p=1), RESAMPLING], ids=["cropped", "resampled"])
def test_tips_stay_on_their_blobs_in_both_pictures(patches):
    for seed in range(6):
        for patch in patches(replace(BLOB, before=BLOB.image), np.random.default_rng(seed)):
            assert patch.image.shape == (160, 160, 3)
            assert np.array_equal(patch.image, patch.before)
            assert distance_to_blob(patch.image, patch.darts.tips[0]) < 0.25


def test_resampling_reaches_many_scales_and_every_phase_of_the_grid():
    patches = [patch for seed in range(60) for patch in RESAMPLING(BLOB, np.random.default_rng(seed))]
    zooms = [np.linalg.norm(patch.board[0] - patch.board[1]) / 4 for patch in patches]
    assert max(zooms) / min(zooms) > 2
    assert {int(160 * patch.darts.tips[0, 0]) % 8 for patch in patches} == set(range(8))


def test_a_mirrored_patch_keeps_an_unmirrored_board_whose_colours_fit():
    sample = Sample.of(draw_row(replace(ROW, tips=()), 640, 0, STANDARD_BOARD), ROW.keypoints)
    on_board = project(fit_image_to_board(sample.board, STANDARD_BOARD), sample.darts.tips[0])
    mirrored = 0
    for seed in range(8):
        for patch in RESAMPLING(sample, np.random.default_rng(seed)):
            x, y = project(fit_image_to_board(patch.board, STANDARD_BOARD), patch.darts.tips[0])
            assert not is_mirrored(patch.board)
            np.testing.assert_allclose([abs(x), y], [abs(on_board[0]), on_board[1]], atol=1e-6)
            mirrored += x * on_board[0] < 0
    assert 4 < mirrored < 20
