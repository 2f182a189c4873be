"""The board's space as a camera or a lamp sees it. The board is z = 0, and z grows into the wall."""

from typing import Self

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board, polar_to_board
from dartlit.domain.homography import fit_homography, project

_STEEPEST_DEGREES = 60
# A camera on a ring around the board: how far off it looks, and from how far.
_RIG_DEGREES, _RIG_MM = (35, 70), (280, 650)
_RIM_MM = polar_to_board(RIM_MM, np.arange(0, 360, 15))


class View:
    """Pixels have their centres at integers, as OpenCV has them."""

    def __init__(self, board_to_px: Floats, eye_mm: Floats) -> None:
        self.board_to_px, self.eye_mm = board_to_px, eye_mm
        # A point shares its pixel with the place where the ray from the eye through it meets the board.
        height = -np.append(eye_mm[:2], 1) / eye_mm[2]
        self._projection = board_to_px @ np.insert(np.eye(3), 2, height, axis=1)

    @classmethod
    def of(cls, calibration: Floats, size: int, distance_mm: float, board: Board) -> Self:
        """Perspective gives sin(tilt) / distance, however the photo was cropped and stretched."""
        board_to_px = fit_homography(board.calibration_mm, calibration * size - 0.5)
        slope = board_to_px[2, :2] / board_to_px[2, 2]
        steepest = np.sin(np.radians(_STEEPEST_DEGREES))
        distance_mm = max(300, min(distance_mm, steepest / max(float(np.hypot(*slope)), 1e-9)))
        lean = -slope * distance_mm
        return cls(board_to_px, distance_mm * np.append(lean, -np.sqrt(max(0.2, 1 - lean @ lean))))

    @classmethod
    def guess(
        cls, calibration: Floats, size: int, distance_mm: float, board: Board, rng: np.random.Generator
    ) -> Self:
        """Perspective that is too strong for `distance_mm` is taken for a rig's, at any of its tilts."""
        board_to_px = fit_homography(board.calibration_mm, calibration * size - 0.5)
        slope = board_to_px[2, :2] / board_to_px[2, 2]
        if np.hypot(*slope) * distance_mm <= np.sin(np.radians(_STEEPEST_DEGREES)):
            return cls.of(calibration, size, distance_mm, board)
        tilt = np.radians(rng.triangular(_RIG_DEGREES[0], 55, _RIG_DEGREES[1]))
        distance_mm = np.sin(tilt) / np.hypot(*slope)
        # Nearer than this, a flight would touch the lens.
        return cls(board_to_px, np.append(-slope * distance_mm**2, -max(200, distance_mm * np.cos(tilt))))

    def project(self, points_mm: Floats) -> Floats:
        """`[..., 3]` to pixels."""
        mapped = points_mm @ self._projection[:, :3].T + self._projection[:, 3]
        return np.asarray(mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-2 * self.board_to_px[2, 2]))

    def circle(self, radius_mm: float, z_mm: float = 0.0) -> Floats:
        return self.project(np.insert(polar_to_board(radius_mm, np.arange(0, 360, 4)), 2, z_mm, axis=1))


def random_distance(rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(500), np.log(3000))))


def random_calibration(rng: np.random.Generator, distance_mm: float, board: Board) -> Floats:
    """One view in three is nearly face on, where darts are hardest to see."""
    tilt = np.radians(rng.uniform(0, 10) if rng.random() < 1 / 3 else rng.uniform(8, _STEEPEST_DEGREES))
    bearing = rng.uniform(0, 2 * np.pi)
    # Cameras stand beside a board more often than above it.
    lean = np.sin(tilt) * np.array([np.cos(bearing), 0.75 * np.sin(bearing)])
    forward = np.append(lean, np.sqrt(1 - lean @ lean))
    right = np.array([forward[2], 0, -forward[0]]) / np.hypot(forward[0], forward[2])
    roll = cv2.Rodrigues(np.array([0, 0, np.radians(np.clip(rng.normal(0, 3), -7, 7))]))[0]
    rotation = roll @ np.array([right, np.cross(forward, right), forward])
    board_to_image = np.column_stack([rotation[:, :2], [0, 0, distance_mm]])

    rim = project(board_to_image, _RIM_MM)
    low, high = rim.min(axis=0), rim.max(axis=0)
    # A crop is stretched to a square, or it is square already.
    extent = high - low if rng.random() < 0.6 else (high - low).max()
    scale = rng.triangular(0.72, 1.0, 1.14) / extent
    centre = 0.5 + rng.uniform(-0.03, 0.03, 2)
    return np.asarray((project(board_to_image, board.calibration_mm) - (low + high) / 2) * scale + centre)


def random_rig_calibration(rng: np.random.Generator, board: Board) -> Floats:
    """Close and steep, from any side of the board, and cropped to the double ring as the scorer crops."""
    tilt, bearing = np.radians(rng.uniform(*_RIG_DEGREES)), rng.uniform(0, 2 * np.pi)
    # Most such cameras stand on their feet, so that darts point down in the picture.
    roll = rng.normal(0, 0.15) if rng.random() < 0.55 else rng.uniform(0, 2 * np.pi)
    turn_board, tip_over, turn_camera = (
        cv2.Rodrigues(np.array(axis, dtype=float))[0]
        for axis in ((0, 0, bearing), (-tilt, 0, 0), (0, 0, roll))
    )
    rotation = turn_camera @ tip_over @ turn_board
    board_to_image = np.column_stack([rotation[:, :2], [0, 0, rng.uniform(*_RIG_MM)]])
    ring = project(board_to_image, _RIM_MM * board.double_outer_mm / RIM_MM)
    low, high = ring.min(axis=0), ring.max(axis=0)
    extent = high - low if rng.random() < 0.85 else (high - low).max()
    scale, centre = rng.uniform(0.62, 0.82) / extent, 0.5 + rng.uniform(-0.03, 0.03, 2)
    return np.asarray((project(board_to_image, board.calibration_mm) - (low + high) / 2) * scale + centre)
