"""What is around the board."""

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.data.synthetic.face import face_to_board
from dartlit.data.synthetic.lifelike.decals import print_decals
from dartlit.data.synthetic.lifelike.paint import (
    SUBPIXEL_BITS,
    any_colour,
    fill,
    fixed_point,
    scribble,
    stroke,
)
from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.arrays import Pixels

_THICKNESS_MM = 38.0


def draw_wall(size: int, rng: np.random.Generator) -> Pixels:
    side = max(8, size // 2)
    colour = np.array(any_colour(rng))
    # Plaster, cork or planks.
    rows, columns = rng.choice([3, 12, 90], 2)
    grain = colour * rng.normal(1, rng.uniform(0, 0.12), (rows, columns, 1))
    wall = cv2.resize(grain.clip(0, 255).astype(np.uint8), (side, side))
    scribble(wall, rng, [any_colour(rng), any_colour(rng), list(0.6 * colour)], int(14 * rng.random() ** 2))
    # Cables, and the struts of a light ring.
    for _ in range(int(8 * rng.random() ** 3)):
        path = side * (rng.uniform(0, 1, 2) + rng.normal(rng.normal(0, 0.1, 2), 0.02, (8, 2)).cumsum(axis=0))
        stroke(wall, path[None], any_colour(rng), 1 + side * 0.06 * rng.random() ** 3)
    return np.asarray(cv2.resize(wall, (size, size)))


def draw_mount(image: Pixels, view: View, rng: np.random.Generator) -> None:
    """The board's own side, and at times a foam surround."""
    if rng.random() < 0.25:
        depth = rng.uniform(0, 15)
        fill(image, view.circle(rng.uniform(290, 350), depth), any_colour(rng))
        stroke(image, view.circle(rng.uniform(235, 290), depth)[None], any_colour(rng), rng.uniform(1, 4))
        print_decals(image, view.board_to_px, (250, 290), rng)
        fill(image, view.circle(RIM_MM + 2), [20] * 3)
    else:
        back_and_front = np.vstack([view.circle(RIM_MM, _THICKNESS_MM), view.circle(RIM_MM)])
        outline = cv2.convexHull(back_and_front.astype(np.float32))[:, 0].astype(float)
        fill(image, outline, [10 + 130 * rng.random() ** 3] * 3)


def hang(image: Pixels, face: Pixels, view: View) -> None:
    disc = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(disc, fixed_point(view.circle(RIM_MM - 1)), (1,), cv2.LINE_8, SUBPIXEL_BITS)
    cv2.copyTo(
        cv2.warpPerspective(face, view.board_to_px @ face_to_board(len(face)), disc.shape), disc, image
    )
