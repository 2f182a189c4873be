"""Pictures for the scorer."""

import cv2
import numpy as np
from PIL import Image

from dartlit.data.labels.rows import Row
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_homography, project

_CALIBRATION = np.array([[0.46, 0.14], [0.56, 0.87], [0.15, 0.57], [0.84, 0.44]])
_TIPS = project(fit_homography(STANDARD_BOARD.calibration_mm, _CALIBRATION), polar_to_board(132, [126, 252]))
# Two darts, each far from any wire.
CLEAR_ROW = Row("0", "", "clear.jpg", tuple(map(tuple, _CALIBRATION)), tuple(map(tuple, _TIPS)))


def clutter(width, height):
    rng = np.random.default_rng(0)
    image = np.full((height, width, 3), 120, np.uint8)
    for draw in [cv2.rectangle, cv2.line] * 30:
        start, end = (rng.random((2, 2)) * [width, height]).astype(int).tolist()
        draw(image, start, end, rng.integers(256, size=3).tolist(), int(rng.integers(2, 40)))
    return image


def paste(canvas, picture, corner):
    x, y = corner
    canvas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return canvas


def turned(picture, points, degrees, mirrored=False):
    """A square picture mirrored and then turned clockwise, and where its `points`, in fractions, go."""
    image = Image.fromarray(picture[:, ::-1] if mirrored else picture).rotate(-degrees, Image.BICUBIC)
    x, y = (np.array(points) - 0.5).T
    moved = ((-x if mirrored else x) + 1j * y) * np.exp(1j * np.radians(degrees))
    return np.asarray(image), 0.5 + np.column_stack([moved.real, moved.imag])


def without_numerals(picture, calibration, degrees=(0, 360)):
    """With the number ring painted over between two angles from the 20."""
    angles = np.linspace(*degrees, 90)
    band = np.vstack([polar_to_board(176, angles), polar_to_board(250, angles[::-1])])
    outline = project(fit_homography(STANDARD_BOARD.calibration_mm, calibration), band) * picture.shape[1::-1]
    return cv2.fillPoly(picture.copy(), [outline.round().astype(np.int32)], (30, 30, 30))


def through_lens(picture, distortion):
    """A wide lens draws the corners in by this share."""
    height, width = picture.shape[:2]
    y, x = np.indices((height, width), np.float32) + np.float32([[[0.5 - height / 2]], [[0.5 - width / 2]]])
    stretch = 1 + 4 * distortion * (x**2 + y**2) / (width**2 + height**2)
    return cv2.remap(picture, x * stretch + (width - 1) / 2, y * stretch + (height - 1) / 2, cv2.INTER_CUBIC)
