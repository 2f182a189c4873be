"""The wires on a board's face. Where they cross, they look much like a dart seen from behind."""

import numpy as np

from dartlit.data.synthetic.lifelike.paint import stroke
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import WIRE_DEGREES, Board, polar_to_board


def draw_spider(
    face: Pixels, px_per_mm: float, board: Board, colour: list[float], rng: np.random.Generator
) -> None:
    """The broad walls between a plastic board's segments."""
    centre, thickness = (len(face) - 1) / 2, px_per_mm * rng.uniform(1.5, 4.5)
    rings = polar_to_board(np.array(board.radii_mm)[:, None], np.linspace(0, 360, 81))
    spokes = polar_to_board([board.bull_mm, board.double_outer_mm], WIRE_DEGREES[:, None])
    # Their ridges catch the light.
    ridge = [(list(np.add(colour, rng.uniform(10, 90))), 1.0)] * (rng.random() < 0.5)
    for ink, width in ((colour, thickness), *ridge):
        for walls in (rings, spokes):
            stroke(face, centre + px_per_mm * walls, ink, width)


def draw_wires(
    face: Pixels,
    px_per_mm: float,
    board: Board,
    metal: list[float],
    dark: list[float],
    rng: np.random.Generator,
) -> None:
    centre, radii = (len(face) - 1) / 2, np.array(board.radii_mm)
    rings = polar_to_board(radii[:, None], np.linspace(0, 360, 81))
    overhang = rng.uniform(0, 15) * (rng.random() < 0.8)
    spokes = polar_to_board([board.bull_mm, radii[-1], radii[-1] + overhang], WIRE_DEGREES[:, None])
    spokes[:, -1] += rng.normal(0, 0.15 * overhang * rng.random(), (len(spokes), 2))
    is_round = rng.random() < 0.5
    thickness = px_per_mm * (rng.uniform(0.9, 2.2) if is_round else 0.6)
    # Round wire stands above the face, and the spokes shade the rings.
    shade = [(rng.normal(0, 0.7 * px_per_mm, 2), dark)] * (rng.random() < 0.3 + 0.4 * is_round)
    for wires in (rings, spokes):
        for offset, colour in (*shade, (0, metal)):
            stroke(face, centre + px_per_mm * wires + offset, colour, thickness)

    crossings = polar_to_board(radii[2:, None], WIRE_DEGREES).reshape(-1, 1, 2)
    for colour in (dark, list(np.array(metal) * rng.uniform(0.4, 1.6))):
        if rng.random() < 0.45:
            chosen = crossings[rng.random(len(crossings)) < rng.uniform(0.1, 0.7)]
            knots = chosen + rng.normal(0, rng.uniform(0.8, 2.2), (len(chosen), 2, 2))
            stroke(face, centre + px_per_mm * knots, colour, thickness * rng.uniform(0.6, 1.4))
    if rng.random() < 0.45:
        places = rng.choice([*radii[1:], 60, 135], (40, 1)) + rng.normal(0, 2, (40, 2))
        staples = polar_to_board(places, rng.choice(WIRE_DEGREES, (40, 1)) + rng.normal(0, 1, (40, 2)))
        stroke(face, centre + px_per_mm * staples, metal, thickness)
