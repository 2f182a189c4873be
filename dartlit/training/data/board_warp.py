"""Every geometric step of augmentation, as one warp."""

from typing import Any

import cv2
import numpy as np
from albumentations import DualTransform
from pydantic import validate_call

from dartlit.common.ranges import Chance, Degrees, SmallShare
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, STANDARD_BOARD
from dartlit.domain.detections import CALIBRATION_CLASSES
from dartlit.domain.homography import fit_homography, project

# The colours repeat every two sectors.
_SYMMETRY_DEGREES = 2 * SECTOR_DEGREES
# How much nearer the camera one edge of the board is than the bull.
_SIDE_VIEW_TAPER = 0.05


def _about(centre: Floats, degrees: float, scale: float = 1.0) -> Floats:
    return np.vstack([cv2.getRotationMatrix2D(centre.tolist(), degrees, scale), [0, 0, 1]])


class BoardWarp(DualTransform):  # type: ignore[misc]
    """Flips and rotates the board in its own plane, then turns, zooms, shifts and tilts the view.

    The board looks the same after the first kind of step, so those move the darts and leave the
    calibration points. `keep_side_views` leaves out those that would move a camera beside the board
    to another side. Keypoints start with x and y, with pixel centres at integers, and end with the class.
    """

    @validate_call
    def __init__(
        self,
        flip_left_right_p: Chance = 0.0,
        flip_up_down_p: Chance = 0.0,
        rotate_p: Chance = 0.0,
        turn_p: Chance = 0.0,
        turn_degrees: Degrees = 2.0,
        zoom_p: Chance = 0.0,
        zoom: SmallShare = 0.05,
        shift_p: Chance = 0.0,
        shift: SmallShare = 0.02,
        perspective_p: Chance = 0.0,
        perspective: SmallShare = 0.04,
        keep_side_views: bool = False,
        p: Chance = 1.0,
    ) -> None:
        super().__init__(p=p)
        self.flip_left_right_p, self.flip_up_down_p = flip_left_right_p, flip_up_down_p
        self.rotate_p = rotate_p
        self.turn_p, self.turn_degrees = turn_p, turn_degrees
        self.zoom_p, self.zoom = zoom_p, zoom
        self.shift_p, self.shift = shift_p, shift
        self.perspective_p, self.perspective = perspective_p, perspective
        self.keep_side_views = keep_side_views

    @property
    def targets_as_params(self) -> list[str]:
        return ["keypoints"]

    def get_params_dependent_on_data(self, params: dict[str, Any], data: dict[str, Any]) -> dict[str, Floats]:
        view = self._draw_view(np.array(params["shape"][1::-1], dtype=float))
        return {"view": view, "whole": view @ self._draw_symmetry(data["keypoints"])}

    def apply(self, image: Pixels, whole: Floats, **params: Any) -> Pixels:
        return cv2.warpPerspective(image, whole, image.shape[1::-1])

    def apply_to_keypoints(self, keypoints: Floats, view: Floats, whole: Floats, **params: Any) -> Floats:
        moved = keypoints.copy()
        xy = keypoints[:, :2]
        moved[:, :2] = np.where(
            np.isin(keypoints[:, -1:], CALIBRATION_CLASSES), project(view, xy), project(whole, xy)
        )
        return moved

    def _happens(self, chance: float) -> bool:
        return bool(self.random_generator.random() < chance)

    def _spread(self, chance: float, reach: float, shape: tuple[int, ...] = ()) -> Any:
        return self._happens(chance) * self.random_generator.uniform(-reach, reach, shape)

    def _draw_symmetry(self, keypoints: Floats) -> Floats:
        calibration = {int(point[-1]): point[:2] for point in keypoints}
        if not set(CALIBRATION_CLASSES) <= set(calibration):
            return np.eye(3)
        points = np.array([calibration[kind] for kind in CALIBRATION_CLASSES], dtype=float)
        image_to_board = fit_homography(points, STANDARD_BOARD.calibration_mm)
        board_to_image = np.linalg.inv(image_to_board)
        tapers = np.abs(board_to_image[2, :2] / board_to_image[2, 2]) * STANDARD_BOARD.double_outer_mm
        from_x, from_y = self.keep_side_views & (tapers > _SIDE_VIEW_TAPER)
        flips = [
            -1 if self._happens(chance) and not from_side else 1
            for chance, from_side in ((self.flip_left_right_p, from_x), (self.flip_up_down_p, from_y))
        ]
        rotates = self._happens(self.rotate_p) and not (from_x or from_y)
        steps = rotates * self.random_generator.integers(round(360 / _SYMMETRY_DEGREES))
        on_board = _about(np.zeros(2), steps * _SYMMETRY_DEGREES) @ np.diag([*flips, 1])
        return np.asarray(board_to_image @ on_board @ image_to_board)

    def _draw_view(self, size: Floats) -> Floats:
        degrees = self._spread(self.turn_p, self.turn_degrees)
        view = _about((size - 1) / 2, degrees, 1 + self._spread(self.zoom_p, self.zoom))
        view[:2, 2] += self._spread(self.shift_p, self.shift, (2,)) * size
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        moved = corners + self._spread(self.perspective_p, self.perspective, (4, 2))
        return fit_homography(corners * size, moved * size) @ view
