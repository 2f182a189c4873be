"""A pinhole camera. The board is z = 0, and z grows into the wall."""

import cv2
import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board, polar_to_board
from dartlit.domain.homography import fit_homography, project

RIM_MM = 225.5

# In image widths.
_FOCAL_LENGTH = 2.4
_INTRINSICS = np.array([[_FOCAL_LENGTH, 0, 0.5], [0, _FOCAL_LENGTH, 0.5], [0, 0, 1]])
_LARGEST_PITCH_YAW_ROLL = np.radians([20, 35, 4])


def random_calibration(rng: np.random.Generator, board: Board) -> Floats:
    """The four points from a random viewpoint, in a crop that the board nearly fills."""
    rotation = cv2.Rodrigues(rng.uniform(-1, 1, 3) * _LARGEST_PITCH_YAW_ROLL)[0]
    board_to_image = _INTRINSICS @ np.column_stack([rotation[:, :2], [0, 0, rng.uniform(900, 1600)]])
    rim = project(board_to_image, polar_to_board(RIM_MM, np.arange(0, 360, 15)))
    low, high = rim.min(axis=0), rim.max(axis=0)
    scale = rng.uniform(0.9, 1.02) / (high - low).max()
    centre = 0.5 + rng.uniform(-0.02, 0.02, 2)
    return np.asarray((project(board_to_image, board.calibration_mm) - (low + high) / 2) * scale + centre)


class Camera:
    """Recovered from four points. It is exact on the board, and assumes a focal length off it."""

    def __init__(self, calibration: Floats, board: Board) -> None:
        self.board_to_image = fit_homography(board.calibration_mm, calibration)
        across, down, _ = np.linalg.solve(_INTRINSICS, self.board_to_image).T
        normal = np.cross(across, down)
        normal /= np.sqrt(np.linalg.norm(normal)) * np.sign(normal[2])
        self._projection = np.insert(self.board_to_image, 2, _INTRINSICS @ normal, axis=1)

    def project(self, points_mm: Floats) -> Floats:
        """`[N, 3]` to fractions of the image."""
        mapped = points_mm @ self._projection[:, :3].T + self._projection[:, 3]
        return np.asarray(mapped[:, :2] / np.maximum(mapped[:, 2:], 1e-3))
