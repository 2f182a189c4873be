"""What is printed beyond the double ring, and is no dart: badges, and pictures of darts."""

import numpy as np

from dartlit.data.synthetic.lifelike.paint import any_colour, fill, stroke
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import polar_to_board
from dartlit.domain.homography import project

# Half of a printed dart, along it and across, as shares of its length.
_HALF_DART = np.array(
    [
        (0, 0),
        (0.2, 0.008),
        (0.24, 0.035),
        (0.5, 0.035),
        (0.55, 0.014),
        (0.72, 0.014),
        (0.84, 0.12),
        (1, 0.12),
        (0.95, 0),
    ]
)
_DART = np.vstack([_HALF_DART, _HALF_DART[::-1] * (1, -1)]) @ [1, 1j]


def print_decals(
    image: Pixels, board_to_px: Floats, radii_mm: tuple[float, float], rng: np.random.Generator
) -> None:
    """A few, with their middles between the two radii."""
    room_mm = min(radii_mm[0] - 170, 40)
    for _ in range(rng.integers(5)):
        degrees = rng.uniform(0, 360)
        middle = polar_to_board(rng.uniform(*radii_mm), degrees) @ [1, 1j]
        ink = any_colour(rng) if rng.random() < 0.6 else [rng.uniform(150, 250), *rng.uniform(20, 70, 2)]
        shapes = _darts(rng) if rng.random() < 0.4 else _badge(rng)
        # Upright or on its head, as seen from the bull.
        turn = np.exp(1j * np.radians(degrees)) * rng.choice([-1, 1]) * room_mm * rng.uniform(0.5, 1)
        solid, thickness = rng.random() < 0.4, rng.uniform(0.6, 2.2)
        for shape in shapes:
            places = middle + turn * shape
            corners = project(board_to_px, np.column_stack([places.real, places.imag]))
            if solid and len(corners) > len(_HALF_DART):
                fill(image, corners, ink)
            else:
                stroke(image, corners[None], ink, thickness)


def _darts(rng: np.random.Generator) -> list[Floats]:
    """One, or a fan of them on a ring. Shapes are x + iy, within about 1 of the middle."""
    count, spread = int(rng.integers(1, 4)), rng.uniform(0.2, 0.6)
    fan = [0.9j - 1.9j * _DART * np.exp(1j * spread * (place - (count - 1) / 2)) for place in range(count)]
    turns = np.linspace(0, 2 * np.pi, 9)
    return fan + [0.6j + 0.9 * np.cos(turns) + 0.35j * np.sin(turns)] * int(rng.random() < 0.6)


def _badge(rng: np.random.Generator) -> list[Floats]:
    """A long frame around strokes that pass for lettering."""
    width, height, count = rng.uniform(0.8, 2.2), rng.uniform(0.2, 0.55), int(rng.integers(3, 11))
    frame = np.array(
        [-1 - 0.5j, -0.85 - 1j, 0.85 - 1j, 1 - 0.5j, 1 + 0.5j, 0.85 + 1j, -0.85 + 1j, -1 + 0.5j, -1 - 0.5j]
    )
    letters = [
        place + (rng.integers(-1, 2, 4) * 0.55 / count + 0.6j * rng.integers(-1, 2, 4))
        for place in np.linspace(-0.75, 0.75, count)
    ]
    shapes = letters + [frame] * int(rng.random() < 0.7)
    return [width * shape.real + 1j * height * shape.imag for shape in shapes]
