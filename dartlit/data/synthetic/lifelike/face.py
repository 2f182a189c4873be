"""A board seen head on: its colours and its wear."""

from functools import lru_cache, partial

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.data.synthetic.face import face_to_board
from dartlit.data.synthetic.lifelike.decals import print_decals
from dartlit.data.synthetic.lifelike.number_ring import draw_number_ring
from dartlit.data.synthetic.lifelike.paint import any_colour, fill, smooth_noise, stroke
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.lifelike.wires import draw_spider, draw_wires
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, WIRE_DEGREES, Board, polar_to_board

# A pixel's colour is looked up by its field and its level of wear, which share one byte.
_LEVELS = 16
_WEAR_MAPS = 12
_SOFT_TIP = 0.08
_SISAL = np.array([(238, 232, 215), (222, 205, 165), (205, 178, 135), (200, 150, 85)])


@lru_cache(maxsize=32)
def _fields(board: Board, side: int, ragged: bool) -> Pixels:
    axis = face_to_board(side)[0] @ [np.arange(side), np.zeros(side), np.ones(side)]
    x, y = np.meshgrid(axis, axis)
    if ragged:
        # Paint bleeds along the fibres, past the wires.
        noise = partial(smooth_noise, side, rng=np.random.default_rng(0))
        x, y = (mm + 0.35 * noise(2.5, 2.5) + 0.5 * noise(25, 25) for mm in (x, y))
    sector = (np.degrees(np.arctan2(x, -y)) - WIRE_DEGREES[0]) // SECTOR_DEGREES
    field = 2 * np.searchsorted(board.radii_mm, np.hypot(x, y)) + sector % 2
    return np.asarray(_LEVELS * field, dtype=np.uint8)


@lru_cache(maxsize=_WEAR_MAPS)
def _wear(side: int, index: int) -> Pixels:
    """Levels up to 10 are the grain of the sisal, and those above are holes. Twice the face, to cut from."""
    rng = np.random.default_rng(index)
    noise = partial(smooth_noise, 2 * side, rng=rng)
    grain = 5 + 1.5 * noise(1.5, rng.uniform(1.5, 4)) + rng.uniform(0.3, 1.3) * (noise(9, 9) + noise(60, 60))
    holes = noise(*rng.uniform(1.8, 4.5, 2)) + 0.4 * noise(70, 70) - rng.uniform(1.6, 3.2)
    return np.asarray(np.where(holes > 0, np.minimum(11 + 9 * holes, 15), grain.clip(0, 10)), dtype=np.uint8)


@lru_cache(maxsize=2)
def _soft_tip_holes(side: int) -> Pixels:
    """255 in the holes of a plastic board, which lie in rings."""
    holes, px_per_mm = np.zeros((side, side, 3), np.uint8), 1 / face_to_board(side)[0, 0]
    for radius in np.arange(2, RIM_MM, 3.4):
        degrees = np.linspace(0, 360, round(2 * np.pi * radius / 3.4), endpoint=False)
        places = (side - 1) / 2 + px_per_mm * polar_to_board(radius, degrees)
        stroke(holes, np.stack([places, places + 0.3], axis=1), [255] * 3, 1.1 * px_per_mm)
    return holes


def _colours(rng: np.random.Generator) -> Floats:
    """`[7, 2, 3]`: for each ring from the bull outwards, the 20's colour and its neighbour's."""
    dark = rng.uniform(8, 55) * rng.uniform(0.88, 1.12, 3)
    light = rng.dirichlet([0.5] * len(_SISAL)) @ _SISAL * rng.uniform(0.8, 1.05)
    red = np.array([rng.uniform(160, 235), *(rng.uniform(20, 75) * rng.uniform(0.75, 1.25, 2))])
    green = np.array([rng.uniform(10, 70), rng.uniform(90, 175), rng.uniform(45, 115)])
    kind, bull = rng.random(), green
    if kind < 0.16:
        # A toy board has two colours, which swap at every ring.
        light = np.array([rng.uniform(200, 250), rng.uniform(190, 240), rng.uniform(10, 220)])
        rings, bull = (light, dark), dark if rng.random() < 0.6 else green
    elif kind < 0.24:
        rings = (np.array(any_colour(rng)), np.array(any_colour(rng)))
    else:
        rings = (red, green)
    singles = (dark, light)
    return np.array([(red, red), (bull, bull), singles, rings, singles, rings, (dark, dark)])


def _plastic_colours(rng: np.random.Generator) -> Floats:
    """As `_colours`, for a soft-tip board, whose sectors may be blue or red."""
    black, white = rng.uniform(10, 50, 1).repeat(3), rng.uniform(205, 245) * rng.uniform((1, 0.88, 0.65), 1)
    red, blue = rng.uniform((160, 20, 20), (230, 60, 60)), rng.uniform((10, 50, 120), (60, 150, 200))
    green = rng.uniform((10, 100, 40), (60, 170, 110))
    schemes = (
        ((black, white), (red, blue)),
        ((black, white), (red, green)),
        ((blue, white), (white, red)),
        ((blue, white), (red, blue)),
        ((red, black), (black, red)),
        ((np.array(any_colour(rng)) / 2, white), (np.array(any_colour(rng)), red)),
    )
    singles, rings = schemes[rng.integers(len(schemes))]
    bull = (red, blue, green, black)[rng.integers(4)]
    return np.array([(red, red), (bull, bull), singles, rings, singles, rings, (black, black)])


def _palette(colours: Floats, rng: np.random.Generator) -> Pixels:
    level = np.arange(_LEVELS)[:, None]
    fresh = colours.reshape(-1, 1, 3)
    grain = (np.minimum(level, 10) - 5) * rng.uniform(0, 0.035) * (fresh + 25)
    # Holes are dark on light sisal, and bare fibre on dark.
    hole = np.where(
        fresh.mean(axis=2, keepdims=True) > 70, rng.uniform(0.1, 0.6) * fresh, rng.uniform(10, 120)
    )
    palette = np.zeros((256, 1, 3), np.uint8)
    worn = fresh - grain + np.maximum(level - 10, 0) / 5 * rng.uniform(0.1, 1) * (hole - fresh)
    palette[: worn.size // 3, 0] = worn.clip(0, 255).reshape(-1, 3)
    return palette


def draw_face(board: Board, side: int, rng: np.random.Generator) -> Pixels:
    """Laid out as `face_to_board` says."""
    px_per_mm = 1 / face_to_board(side)[0, 0]
    is_plastic = rng.random() < _SOFT_TIP
    colours = _plastic_colours(rng) if is_plastic else _colours(rng)
    top, left = rng.integers(side, size=2)
    wear = _wear(side, int(rng.integers(_WEAR_MAPS)))[top : top + side, left : left + side]
    face = cv2.applyColorMap(_fields(board, side, rng.random() < 0.3) + wear, _palette(colours, rng))
    metal = list(rng.uniform(60, 240) * rng.uniform(0.95, 1.05, 3))
    ground = list(colours[-1, 0] * rng.uniform(0.8, 1.1))
    draw_number_ring(face, px_per_mm, board.double_outer_mm + 1, ground, metal, rng)
    print_decals(face, np.linalg.inv(face_to_board(side)), (186, 204), rng)
    if is_plastic:
        face = cv2.subtract(face, cv2.multiply(face, _soft_tip_holes(side), scale=rng.random() / 280))
        draw_spider(face, px_per_mm, board, list(colours[-1, 0]) if rng.random() < 0.7 else metal, rng)
        return face
    _scar(face, px_per_mm, colours[2], rng)
    if rng.random() < 0.75:
        face = weather(face, rng)
    draw_wires(face, px_per_mm, board, metal, list(colours[2, 0]), rng)
    return face


def _scar(face: Pixels, px_per_mm: float, singles: Floats, rng: np.random.Generator) -> None:
    """Cracks, scratches, specks and torn patches, none of which is a dart."""
    cracked = rng.random()
    for _ in range(int(70 * rng.random() ** 3)):
        start = rng.uniform(0.1, 0.9, 2) * len(face)
        if rng.random() < cracked:
            steps = rng.normal(rng.normal(0, 2, 2), 1.2, (rng.integers(2, 7), 2))
            stroke(face, (start + px_per_mm * steps.cumsum(axis=0))[None], _worn_colour(singles, rng))
        else:
            _blot(face, start, px_per_mm * (0.8 + rng.exponential(1.4)), singles, rng)
    # A cluster of marks is as large and as mottled as a barrel seen from behind.
    for start in rng.uniform(0.12, 0.88, (rng.integers(3, 14), 2)) * len(face):
        radius_px = px_per_mm * (rng.uniform(0.4, 1.2) if rng.random() < 0.5 else rng.uniform(1.2, 4.5))
        for offset in rng.normal(0, 1.5 * px_per_mm + 0.5 * radius_px, (rng.integers(2, 5), 2)):
            _blot(face, start + offset, radius_px, singles, rng)
    # Bare fibres, as faint as a dark dart on a dark sector.
    for start in rng.uniform(0.12, 0.88, (rng.integers(12), 2)) * len(face):
        specks = start + px_per_mm * rng.normal(0, 4, (rng.integers(2, 8), 1, 2))
        fibres = specks + px_per_mm * rng.normal(0, 0.7, (len(specks), 2, 2))
        for half in (fibres[::2], fibres[1::2]):
            stroke(face, half, list(singles[0] + rng.uniform(15, 80) * rng.uniform(0.6, 1.3, 3)))


def _worn_colour(singles: Floats, rng: np.random.Generator) -> list[float]:
    share = rng.random()
    return list((share * singles[0] + (1 - share) * singles[1]) * rng.uniform(0.8, 1.2, 3))


def _blot(face: Pixels, centre: Floats, radius_px: float, singles: Floats, rng: np.random.Generator) -> None:
    blot = polar_to_board(radius_px * rng.uniform(0.3, 1.3, 8), np.arange(8) * 45)
    outline = centre + blot @ (np.eye(2) + rng.normal(0, 0.35, (2, 2)))
    fill(face, outline, any_colour(rng) if rng.random() < 0.25 else _worn_colour(singles, rng))
    if radius_px > 2:
        stroke(face, outline[None, : rng.integers(1, 7)], list(singles[0]))
