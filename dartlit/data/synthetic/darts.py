"""A dart standing in the board: point, barrel, shaft and two crossed vanes."""

import cv2
import numpy as np

from dartlit.data.synthetic.camera import Camera
from dartlit.data.synthetic.lifelike.paint import SUBPIXEL_BITS, fixed_point
from dartlit.domain.arrays import Floats, Pixels

# Where each part starts and ends along the dart, and its radius, in millimetres.
_RODS = ((0, 22, 1.1), (22, 68, 3.3), (68, 105, 2.0))
_VANE = np.array([[100, 0], [118, 16], [138, 16], [144, 0], [138, -16], [118, -16]])


def draw_dart(image: Pixels, camera: Camera, tip_mm: Floats, rng: np.random.Generator) -> None:
    size = image.shape[0]
    tip = np.append(tip_mm, 0)
    # Thrown darts come down into the board, so their tails point up.
    axis = np.array([rng.normal(0, 0.12), -rng.uniform(0.1, 0.5), -1])
    axis /= np.linalg.norm(axis)
    steel = np.full(3, rng.uniform(110, 170))
    barrel = np.array([(190, 150, 60), (120, 125, 135), (70, 75, 95)])[rng.integers(3)] * rng.uniform(
        0.8, 1.2
    )
    shaft, flight = rng.uniform(20, 250, (2, 3))

    beside = camera.project(tip + np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])) * size
    pixels_per_mm = np.linalg.norm(beside[1:] - beside[0], axis=1).max()
    for (start, end, radius), colour in zip(_RODS, (steel, barrel, shaft), strict=True):
        near, far = camera.project(tip + np.outer([start, end], axis)) * size
        sideways = np.array([near[1] - far[1], far[0] - near[0]])
        sideways *= radius * pixels_per_mm / max(float(np.linalg.norm(sideways)), 1e-9)
        _fill(image, np.array([near + sideways, far + sideways, far - sideways, near - sideways]), colour)

    spread = np.cross(axis, rng.normal(size=3))
    spread /= np.linalg.norm(spread)
    for across, shade in ((spread, 0.7), (np.cross(axis, spread), 1.0)):
        _fill(image, camera.project(tip + _VANE @ np.array([axis, across])) * size, flight * shade)


def _fill(image: Pixels, corners_px: Floats, colour: Floats) -> None:
    # OpenCV draws with pixel centres at integers.
    cv2.fillConvexPoly(image, fixed_point(corners_px - 0.5), colour.tolist(), cv2.LINE_AA, SUBPIXEL_BITS)
