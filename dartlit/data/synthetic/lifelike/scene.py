"""Invents labels, and draws the lifelike picture that a row of labels describes."""

import zlib

import cv2
import numpy as np

from dartlit.data.labels.rows import Row, SplitName
from dartlit.data.synthetic.camera import RIM_MM
from dartlit.data.synthetic.face import face_to_board
from dartlit.data.synthetic.lifelike.dart import JOINTS
from dartlit.data.synthetic.lifelike.face import draw_face
from dartlit.data.synthetic.lifelike.paint import SUBPIXEL_BITS, fixed_point
from dartlit.data.synthetic.lifelike.room import draw_mount, draw_wall
from dartlit.data.synthetic.lifelike.sensor import photograph
from dartlit.data.synthetic.lifelike.sprite import lay_over
from dartlit.data.synthetic.lifelike.throws import random_tips, throw_darts
from dartlit.data.synthetic.lifelike.view import View, random_calibration, random_distance
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.homography import fit_homography, project

_NO_BOARD = 0.02
_BULGES = (-0.04, -0.01, 0.0, 0.0, 0.015, 0.04)


def _scene_rng(seed: int, path: str) -> np.random.Generator:
    """Its first draw is the camera's distance, which the four points alone do not give."""
    return np.random.default_rng([seed, zlib.crc32(path.encode())])


def invent_rows(
    split: SplitName, count: int, seed: int, board: Board, most_darts: int = 3, trebles_p: float = 0.0
) -> list[Row]:
    """A longer list starts with the rows of a shorter one, and no two splits share a row."""
    rng = np.random.default_rng([seed, zlib.crc32(split.encode()), 1])
    rows = []
    for index in range(count):
        row_id, name = f"{split}-{index}", f"{index:06d}.jpg"
        if rng.random() < _NO_BOARD:
            rows.append(Row(row_id, split, name, (None,) * 4, (), None, split, "renderer"))
            continue
        distance_mm = random_distance(_scene_rng(seed, f"{split}/{name}"))
        calibration = random_calibration(rng, distance_mm, board)
        board_to_image = fit_homography(board.calibration_mm, calibration)
        # From the side, darts lie across the board, and a crowd of them would hide most tips.
        sideways = min(1, distance_mm * np.hypot(*board_to_image[2, :2] / board_to_image[2, 2]))
        most = max(min(most_darts, 3), round(most_darts * (1 - 0.7 * sideways)))
        darts = 0 if rng.random() < 0.03 else int(rng.integers(-(-most // 3), most + 1))
        tips = project(board_to_image, random_tips(rng, darts, board, trebles_p))
        tips = tips[(np.abs(tips - 0.5) < 0.5).all(axis=1)]
        points = tuple((x, y) for x, y in np.vstack([calibration, tips]).round(6).tolist())
        rows.append(Row(row_id, split, name, points[:4], points[4:], None, split, "renderer"))
    return rows


def draw_row(row: Row, size: int, seed: int, board: Board) -> Pixels:
    return draw_with_joints(row, size, seed, board)[0]


def draw_with_joints(row: Row, size: int, seed: int, board: Board) -> tuple[Pixels, Floats]:
    """The joints of the darts are `[N, JOINTS, 2]`, as fractions of the image."""
    rng = _scene_rng(seed, row.path)
    joints_px: Floats = np.empty((0, JOINTS, 2))
    distance_mm = random_distance(rng)
    image = draw_wall(size, rng)
    if row.calibration_xy is not None:
        view = View.of(row.calibration_xy, size, distance_mm, board)
        draw_mount(image, view, rng)
        tips_mm = project(np.linalg.inv(view.board_to_px), row.tips_xy * size - 0.5)
        _hang(image, draw_face(_through_lens(board, tips_mm, rng), round(1.15 * size), rng), view)
        sprites, joints_px = throw_darts(image, view, tips_mm, rng)
        for sprite in sprites:
            lay_over(image, sprite)
    return photograph(image, rng), (joints_px + 0.5) / size


def _through_lens(board: Board, tips_mm: Floats, rng: np.random.Generator) -> Board:
    """Radial distortion about the bull, which leaves the calibration points where they are.

    It is left out where it would paint a dart into another segment than its label gives.
    """
    bulge, radii = rng.choice(_BULGES), np.array(board.radii_mm)
    seen = Board(*(radii * (1 + bulge * (1 - (radii / radii[-1]) ** 2))).tolist())
    return seen if all(seen.score_at(*tip) == board.score_at(*tip) for tip in tips_mm) else board


def _hang(image: Pixels, face: Pixels, view: View) -> None:
    disc = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(disc, fixed_point(view.circle(RIM_MM - 1)), (1,), cv2.LINE_8, SUBPIXEL_BITS)
    cv2.copyTo(
        cv2.warpPerspective(face, view.board_to_px @ face_to_board(len(face)), disc.shape), disc, image
    )
