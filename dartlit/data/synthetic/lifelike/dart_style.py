"""What one set of darts looks like. Lengths are millimetres from the barrel's nose towards the tail."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.paint import any_colour, scribble
from dartlit.domain.arrays import Floats, Pixels

PRINT_SIDE = 32
POINT_PARTS, _SHAFT_PARTS = 3, 4

# Tungsten, steel, brass, bronze, black coating, and nickel under a ring light, which is as pale as sisal.
_METALS = np.array(
    [(125, 123, 118), (165, 165, 165), (175, 140, 70), (140, 105, 75), (45, 45, 48), (205, 195, 165)]
)
_METAL_CHANCES = (0.25, 0.14, 0.18, 0.17, 0.14, 0.12)
# One vane's edge, as shares of its length and width: standard, kite, pear, slim and heart.
_VANES = np.array(
    [
        [(0, 0), (0.2, 0.45), (0.42, 0.95), (0.55, 1), (0.86, 0.97), (0.95, 0.7), (1, 0)],
        [(0, 0), (0.25, 0.4), (0.55, 0.9), (0.66, 1), (0.78, 0.85), (0.92, 0.4), (1, 0)],
        [(0, 0), (0.2, 0.5), (0.42, 0.88), (0.65, 1), (0.85, 0.86), (0.98, 0.5), (0.96, 0)],
        [(0, 0), (0.12, 0.35), (0.3, 0.64), (0.55, 0.66), (0.85, 0.66), (0.96, 0.5), (1, 0)],
        [(0, 0), (0.25, 0.4), (0.5, 0.85), (0.72, 1), (0.92, 0.85), (1, 0.45), (0.88, 0)],
    ]
)


class DartStyle(NamedTuple):
    # [N + 1, 2]: the distance and radius of each ring. On the point, distances are shares of what shows.
    profile: Floats
    point_mm: float
    colours: Floats  # [N, 3], between rings
    gloss: Floats  # [N]
    polish: Floats  # [N]: how much of the board it mirrors
    vane: Floats  # [M, 2]: distance and width
    vane_print: Pixels
    vane_opacity: float
    vane_edge: list[float]


def random_style(rng: np.random.Generator) -> DartStyle:
    # A toy dart is a stub of brass on one piece of plastic.
    is_toy = rng.random() < 0.15
    # A soft tip is a cone of plastic.
    is_soft = not is_toy and rng.random() < 0.1
    profile = _random_profile(is_toy, is_soft, rng)
    point_mm = rng.uniform(12, 30) if is_toy or is_soft else rng.triangular(16, 30, 50)
    inks = [any_colour(rng) for _ in range(3)]
    if rng.random() < 0.3:
        inks = [list(rng.uniform(0.3, 0.8) * (np.array(ink) + np.mean(ink)) / 2) for ink in inks]
    if is_toy:
        inks = [inks[0]] * 3
    colours, gloss, polish = _random_finish(len(profile) - 1, inks[0], is_toy, rng)
    if is_soft:
        colours[:POINT_PARTS], polish[:POINT_PARTS] = any_colour(rng), 0

    shape = _VANES[-1 if is_toy else rng.choice(len(_VANES), p=(0.53, 0.15, 0.18, 0.1, 0.04))]
    vane = shape * (rng.uniform(36, 47), rng.uniform(14.5, 19)) + (profile[-3, 0] + 1, 0)
    opacity = rng.uniform(0.5, 0.95) if rng.random() < 0.2 else 1.0
    edge = (any_colour(rng), [rng.uniform(60, 200)] * 3, inks[0])[rng.choice(3, p=(0.2, 0.3, 0.5))]
    # Even black foil catches the light. A dart that cannot be seen teaches a net to take any speck for one.
    edge = list(np.maximum(edge, rng.uniform(45, 90)))
    return DartStyle(profile, point_mm, colours, gloss, polish, vane, _random_print(rng, inks), opacity, edge)


def _random_profile(is_toy: bool, is_soft: bool, rng: np.random.Generator) -> Floats:
    if is_toy:
        length, radius, nose = rng.uniform(15, 30), rng.uniform(3.6, 5.2), rng.uniform(2, 6)
    else:
        length, radius, nose = rng.uniform(36, 55), rng.uniform(3.0, 4.8), rng.triangular(2, 5, 24)
    shaft_end = length + rng.uniform(24, 48) + 10 * is_toy
    # A toy's shaft can stick out behind its flight.
    end = shaft_end + (44 if is_toy and rng.random() < 0.6 else 6)
    shaft_radius = 0.8 * radius if is_toy else 2.7
    point_radii = np.linspace(0.7, rng.uniform(1.8, 2.4) if is_soft else 1, POINT_PARTS + 1) * rng.uniform(
        0.7, 1.35
    )
    grips = np.linspace(nose, length - 2, rng.integers(4, 17))
    # From a straight barrel to a torpedo.
    girth = radius * (1 - rng.uniform(0, 0.25) * np.linspace(-0.5, 1, len(grips)) ** 2)
    return np.array(
        [
            *zip(np.linspace(-1, 0, POINT_PARTS + 1), point_radii, strict=True),
            (0.2, max(point_radii[-1], rng.uniform(1.4, 2.3))),
            (0.45 * nose, rng.uniform(0.65, 0.9) * radius),
            *zip(grips, girth, strict=True),
            (length, shaft_radius),
            (length + rng.uniform(4, 14), 0.93 * shaft_radius),
            (shaft_end - 6, rng.uniform(1.4, 2.2)),
            (end, rng.uniform(1.2, 2.2)),
            (end + 1, 0),
        ]
    )


def _random_finish(
    parts: int, ink: list[float], is_toy: bool, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The colour, gloss and polish of each part."""
    point, barrel, shaft = slice(POINT_PARTS), slice(POINT_PARTS, -_SHAFT_PARTS), slice(-_SHAFT_PARTS, None)
    metal = _METALS[rng.choice(len(_METALS), p=_METAL_CHANCES)] * rng.uniform(0.75, 1.3)
    colours = np.tile(metal, (parts, 1))
    gloss, polish = np.full(parts, rng.uniform(0.1, 1)), np.zeros(parts)
    polish[barrel] = rng.uniform(0, 0.9) * min(1, metal.max() / 120)
    if rng.random() < 0.4:
        colours[point] = rng.uniform(8, 50)
    else:
        colours[point], polish[point] = rng.uniform(60, 220), rng.uniform(0.1, 0.9)
        if rng.random() < 0.15:
            colours[point] = metal
    # Most grips are too fine to show.
    if rng.random() < 0.5:
        grooves = slice(POINT_PARTS + 3, -_SHAFT_PARTS, 2)
        colours[grooves] = any_colour(rng) if rng.random() < 0.35 else metal * rng.uniform(0.3, 0.9)
        polish[grooves] *= 0.5
    plastics = (ink, metal, any_colour(rng), rng.uniform(10, 45, 1).repeat(3))
    colours[shaft], gloss[shaft] = plastics[0 if is_toy else rng.integers(4)], rng.uniform(0, 0.6)
    # Aluminium and clear plastic take the colours of the board.
    if not is_toy and rng.random() < 0.15:
        colours[shaft], polish[shaft] = rng.uniform(110, 220), rng.uniform(0.4, 0.9)
    return colours, gloss, polish


def _random_print(rng: np.random.Generator, inks: list[list[float]]) -> Pixels:
    kind = rng.random()
    if kind < 0.3:
        if kind < 0.12:
            inks = [[rng.uniform(170, 250)] * 3, inks[1]]
        rows, columns = np.indices((PRINT_SIDE, PRINT_SIDE)) // rng.integers(1, 10, (2, 1, 1))
        checks = (rows * (rng.random() < 0.7) + columns) % 2
        return np.asarray(np.clip(inks, 0, 255).astype(np.uint8)[checks])
    picture = np.full((PRINT_SIDE, PRINT_SIDE, 3), np.clip(inks[0], 0, 255), np.uint8)
    scribble(picture, rng, inks, 0 if kind < 0.5 else int(rng.integers(2, 9)))
    if rng.random() < 0.5:
        mottle = rng.integers(128 - rng.integers(20, 90), 170, (8, 8, 1), np.uint8).repeat(3, axis=2)
        return cv2.multiply(picture, cv2.resize(mottle, picture.shape[:2]), scale=1 / 128)
    return picture
