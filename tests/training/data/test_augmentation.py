from dataclasses import replace

import albumentations
import numpy as np
import pytest

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.detections import Keypoints
from dartlit.domain.homography import fit_homography, project
from dartlit.training.data.augmentation import Augmentation
from dartlit.training.data.board_warp import BoardWarp
from tests.blobs import distance_to_blob, draw_blobs

CALIBRATION = np.array([[0.5, 0.22], [0.58, 0.8], [0.24, 0.57], [0.78, 0.46]])
TIP_MM = polar_to_board([80], 25)
TIP = project(fit_homography(STANDARD_BOARD.calibration_mm, CALIBRATION), TIP_MM)
POINTS = Keypoints(np.vstack([CALIBRATION, TIP]), np.array([1, 2, 3, 4, 0]))
IN_THE_PLANE = ["flip_left_right_p", "flip_up_down_p", "rotate_p"]
OF_THE_VIEW = ["turn_p", "zoom_p", "shift_p", "perspective_p"]


def augmenting(*steps):
    def augment(image, keypoints, seed):
        sample = Augmentation(steps)(Sample.of(image, keypoints), np.random.default_rng(seed))
        return sample.image, sample.keypoints

    return augment


def warp(*steps):
    return augmenting(BoardWarp(**dict.fromkeys(steps, 1.0)))


@pytest.mark.parametrize(
    "steps", [*([step] for step in IN_THE_PLANE + OF_THE_VIEW), IN_THE_PLANE + OF_THE_VIEW], ids="+".join
)
def test_labels_stay_on_their_blobs(steps):
    # A step in the board's plane carries the calibration blobs off: the board's symmetry replaces them.
    followed = slice(4, 5) if set(steps) & set(IN_THE_PLANE) else slice(0, 5)
    picture, moved = draw_blobs(480, 400, POINTS.xy[followed], sigma=3), []
    for seed in range(6):
        image, points = warp(*steps)(picture, POINTS, [seed])
        assert points.classes.tolist() == POINTS.classes.tolist()
        assert max(distance_to_blob(image, point) for point in points.xy[followed]) < 0.25
        moved.append(np.abs(points.xy - POINTS.xy).max())
    assert max(moved) > 0.003


def test_a_stock_transform_shares_the_pixel_convention():
    stock = augmenting(albumentations.Affine(rotate=(20, 20), scale=(1.2, 1.2), p=1))
    image, points = stock(draw_blobs(400, 400, TIP), POINTS, [0])
    assert distance_to_blob(image, points.xy[4]) < 0.25


@pytest.mark.parametrize(
    ("step", "degrees"),
    [("flip_left_right_p", {335}), ("flip_up_down_p", {155}), ("rotate_p", set(range(25, 360, 36)))],
)
def test_steps_in_the_plane_move_the_darts_and_not_the_board(step, degrees):
    seen, image_to_board = set(), fit_homography(CALIBRATION, STANDARD_BOARD.calibration_mm)
    for seed in range(80):
        _, points = warp(step)(np.zeros((64, 64, 3), np.uint8), POINTS, [seed])
        np.testing.assert_allclose(points.xy[:4], CALIBRATION, atol=1e-6)
        x, y = project(image_to_board, points.xy[4])
        assert np.hypot(x, y) == pytest.approx(80, abs=0.01)
        seen.add(round(np.degrees(np.arctan2(x, -y))) % 360)
    assert seen == degrees


@pytest.mark.parametrize(("slope", "degrees"), [((1e-3, 0), 155), ((0, 1e-3), 335), ((0, 0), 205)])
def test_a_camera_beside_the_board_stays_on_its_side(slope, degrees):
    board_to_image = np.array([[0.002, 0, 0], [0, 0.002, 0], [*slope, 1]])
    xy = project(board_to_image, np.vstack([STANDARD_BOARD.calibration_mm, TIP_MM])) + 0.5
    step = BoardWarp(1.0, 1.0, rotate_p=float(any(slope)), keep_side_views=True)
    _, points = augmenting(step)(np.zeros((64, 64, 3), np.uint8), Keypoints(xy, POINTS.classes), [0])
    moved = project(np.linalg.inv(board_to_image), points.xy[4:] - 0.5)
    np.testing.assert_allclose(moved, polar_to_board([80], degrees), atol=0.01)


@pytest.mark.parametrize("kept", [slice(1, 5), slice(0, 0)])
def test_without_a_whole_board_only_the_view_changes(kept):
    partial = Keypoints(POINTS.xy[kept], POINTS.classes[kept])
    _, points = warp(*IN_THE_PLANE)(np.zeros((64, 64, 3), np.uint8), partial, [0])
    np.testing.assert_allclose(points.xy, partial.xy, atol=1e-6)


def test_both_pictures_the_cover_and_every_joint_move_together():
    joints = np.array([[(0.4, 0.6), (0.4, 0.45), (0.5, 0.35), (0.62, 0.4)]])
    picture = draw_blobs(400, 400, joints[0], sigma=3)
    darts = Darts(joints, np.array([DartState.WENT])) + Darts.at(TIP)
    sample = replace(Sample.of(picture, POINTS), darts=darts, before=picture, covered=picture[..., 0].copy())
    step = BoardWarp(**dict.fromkeys(IN_THE_PLANE + OF_THE_VIEW, 1.0))
    moved = Augmentation([step])(sample, np.random.default_rng(0))
    assert np.array_equal(moved.image, moved.before)
    assert np.corrcoef(moved.covered.ravel(), moved.image[..., 0].ravel())[0, 1] > 0.97
    assert max(distance_to_blob(moved.image, joint) for joint in moved.darts.joints[0]) < 0.25
    assert np.abs(moved.darts.joints[0] - joints).max() > 0.05
    assert moved.darts.states.tolist() == [DartState.WENT, DartState.STANDS]
    assert np.isnan(moved.darts.joints[1, 1:]).all()


def test_a_stock_flip_is_refused():
    with pytest.raises(ValueError, match="HorizontalFlip corrupts"):
        Augmentation([albumentations.HorizontalFlip()])
