"""Invents labels, and draws the picture that a row of labels describes."""

import zlib

import cv2
import numpy as np

from dartlit.data.labels.rows import Row, SplitName
from dartlit.data.synthetic.camera import Camera, random_calibration
from dartlit.data.synthetic.darts import draw_dart
from dartlit.data.synthetic.face import STYLES, draw_face, face_to_board, wall_colour
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board, polar_to_board
from dartlit.domain.homography import fit_homography, project

_EMPTY_P = 0.04


def invent_rows(split: SplitName, count: int, seed: int, board: Board, most_darts: int = 3) -> list[Row]:
    """A longer list starts with the rows of a shorter one, and no two splits share a row."""
    rng = np.random.default_rng([seed, zlib.crc32(split.encode())])
    rows, chances = [], [_EMPTY_P] + [(1 - _EMPTY_P) / most_darts] * most_darts
    for index in range(count):
        calibration = random_calibration(rng, board)
        darts = rng.choice(len(chances), p=chances)
        rows.append(rendered_row(split, index, calibration, random_tips_mm(rng, darts, board), board))
    return rows


def random_tips_mm(rng: np.random.Generator, count: int, board: Board) -> Floats:
    radii = 1.08 * board.double_outer_mm * rng.random(count) ** 0.6
    return polar_to_board(radii, rng.uniform(0, 360, count))


def rendered_row(split: SplitName, index: int, calibration: Floats, tips_mm: Floats, board: Board) -> Row:
    tips = project(fit_homography(board.calibration_mm, calibration), tips_mm)
    points = tuple((x, y) for x, y in np.vstack([calibration, tips]).round(6).tolist())
    return Row(f"{split}-{index}", split, f"{index:06d}.jpg", points[:4], points[4:], None, split, "renderer")


def draw_row(row: Row, size: int, seed: int, board: Board) -> Pixels:
    """The same row and seed give the same scene at any size."""
    calibration = row.calibration_xy
    if calibration is None:
        raise ValueError(f"row {row.id} cannot be drawn without its four calibration points")
    rng = np.random.default_rng([seed, zlib.crc32(row.path.encode())])
    camera = Camera(calibration, board)
    style = int(rng.integers(STYLES))

    # OpenCV warps with pixel centres at integers.
    image_to_opencv = np.array([[size, 0, -0.5], [0, size, -0.5], [0, 0, 1]])
    warp = image_to_opencv @ camera.board_to_image @ face_to_board(size)
    image = cv2.warpPerspective(
        draw_face(board, size, style), warp, (size, size), borderValue=wall_colour(style)
    )
    for tip_mm in project(np.linalg.inv(camera.board_to_image), row.tips_xy):
        draw_dart(image, camera, tip_mm, rng)
    return _light(image, rng)


def _light(image: Pixels, rng: np.random.Generator) -> Pixels:
    """Multiplies by a tinted gain that varies smoothly across the frame."""
    gain = rng.uniform(0.65, 1.15) * rng.uniform(0.75, 1.2, (3, 3, 1)) * rng.uniform(0.92, 1.08, 3)
    field = cv2.resize((128 * gain).astype(np.uint8), image.shape[:2], interpolation=cv2.INTER_LINEAR)
    return cv2.multiply(image, field, scale=1 / 128)
