"""The board seen head on, in a few colour schemes."""

from functools import lru_cache

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, WIRE_DEGREES, Board, polar_to_board

STYLES = 12

_HALF_SIDE_MM = RIM_MM + 4
_WIRE_MM = 1.3
_NUMBERS_MM = 198.0


def wall_colour(style: int) -> tuple[int, ...]:
    return tuple(np.random.default_rng([style, 1]).integers(50, 200, 3).tolist())


def face_to_board(side: int) -> Floats:
    """From the face's pixels, with their centres at integers as OpenCV has them, to millimetres."""
    step = 2 * _HALF_SIDE_MM / side
    origin = step / 2 - _HALF_SIDE_MM
    return np.array([[step, 0, origin], [0, step, origin], [0, 0, 1]])


@lru_cache(maxsize=1)
def _layout(board: Board, side: int) -> tuple[Pixels, Pixels]:
    """Each pixel's place in the palette, and how much of it is covered by wire or numerals."""
    step = 2 * _HALF_SIDE_MM / side
    axis = ((np.arange(side) + 0.5) * step - _HALF_SIDE_MM).astype(np.float32)
    x, y = np.meshgrid(axis, axis)
    radius = np.hypot(x, y)
    sector, phase = np.divmod(np.degrees(np.arctan2(x, -y)) - WIRE_DEGREES[0], SECTOR_DEGREES)
    ring = np.searchsorted([*board.radii_mm, RIM_MM], radius)

    to_ring = np.min([np.abs(radius - wire) for wire in (*board.radii_mm, RIM_MM - 6)], axis=0)
    to_spoke = radius * np.sin(np.radians(np.minimum(phase, SECTOR_DEGREES - phase)))
    to_spoke[(radius < board.bull_mm) | (radius > board.double_outer_mm + 8)] = np.inf
    wire = np.clip((_WIRE_MM / 2 - np.minimum(to_ring, to_spoke)) / step + 0.5, 0, 1)
    metal = (255 * wire).astype(np.uint8)

    font, thickness = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(1.5 / step))
    scale = cv2.getFontScaleFromHeight(font, max(2, round(20 / step)), thickness)
    places = polar_to_board(_NUMBERS_MM, WIRE_DEGREES + SECTOR_DEGREES / 2) / step + side / 2
    for number, (across, down) in zip(SECTORS, places, strict=True):
        (width, height), _ = cv2.getTextSize(str(number), font, scale, thickness)
        corner = (round(across - width / 2), round(down + height / 2))
        cv2.putText(metal, str(number), corner, font, scale, (255,), thickness, cv2.LINE_AA)
    return 2 * ring + sector.astype(int) % 2, metal[..., None] / np.float32(255)


@lru_cache(maxsize=STYLES)
def draw_face(board: Board, side: int, style: int) -> Pixels:
    rng = np.random.default_rng(style)
    black, cream, red, green, steel = (
        np.array(colour) * rng.uniform(0.8, 1.1) + rng.uniform(-12, 12, 3)
        for colour in ((32, 30, 30), (226, 212, 176), (200, 40, 42), (30, 135, 75), (190, 190, 195))
    )
    wall = wall_colour(style)
    singles, multiples = (black, cream), (red, green)
    rings = [(red, red), (green, green), singles, multiples, singles, multiples, (black, black), (wall, wall)]
    places, metal = _layout(board, side)
    face = np.array(rings, dtype=np.float32).reshape(-1, 3)[places]
    face += 4 * rng.standard_normal((side, side, 1), dtype=np.float32) * (places < 14)[..., None]
    face += metal * (steel.astype(np.float32) - face)
    return np.asarray(np.clip(face + 0.5, 0, 255).astype(np.uint8))
