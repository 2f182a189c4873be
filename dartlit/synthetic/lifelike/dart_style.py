"""What one set of darts looks like. Lengths are millimetres from the barrel's nose towards the tail."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.synthetic.lifelike.paint import any_colour, scribble

PRINT_SIDE = 32

# Tungsten, steel, brass, bronze and black coating.
_METALS = np.array([(125, 123, 118), (165, 165, 165), (175, 140, 70), (140, 105, 75), (45, 45, 48)])
# One vane's edge, as shares of its length and width: standard, kite, pear and slim.
_VANES = np.array(
    [
        [(0, 0), (0.2, 0.45), (0.42, 0.95), (0.55, 1), (0.86, 0.97), (0.95, 0.7), (1, 0)],
        [(0, 0), (0.25, 0.4), (0.55, 0.9), (0.66, 1), (0.78, 0.85), (0.92, 0.4), (1, 0)],
        [(0, 0), (0.2, 0.5), (0.42, 0.88), (0.65, 1), (0.85, 0.86), (0.98, 0.5), (0.96, 0)],
        [(0, 0), (0.12, 0.35), (0.3, 0.64), (0.55, 0.66), (0.85, 0.66), (0.96, 0.5), (1, 0)],
    ]
)


class DartStyle(NamedTuple):
    profile: Floats  # [N + 1, 2]: the distance and radius of each ring, from the tip
    colours: Floats  # [N, 3], between rings
    gloss: Floats  # [N]
    vane: Floats  # [M, 2]: distance and width
    vane_print: Pixels
    vane_opacity: float
    vane_edge: list[float]


def random_style(rng: np.random.Generator) -> DartStyle:
    length, radius, nose = rng.uniform(36, 55), rng.uniform(3.0, 4.8), rng.triangular(2, 5, 24)
    shaft_end = length + rng.uniform(24, 48)
    point_radius = rng.uniform(0.65, 1.25)
    grips = np.linspace(nose, length - 2, rng.integers(4, 13))
    # From a straight barrel to a torpedo.
    girth = radius * (1 - rng.uniform(0, 0.25) * np.linspace(-0.5, 1, len(grips)) ** 2)
    profile = [
        (-1, 0.75 * point_radius),
        (0, point_radius),
        (0.2, rng.uniform(1.4, 2.1)),
        (0.45 * nose, 0.82 * radius),
        *zip(grips, girth, strict=True),
        (length, 2.7),
        (length + rng.uniform(4, 14), 2.5),
        (shaft_end - 6, rng.uniform(1.4, 2.2)),
        (shaft_end + 6, rng.uniform(1.5, 2.2)),
        (shaft_end + 7, 0),
    ]
    metal = _METALS[rng.choice(len(_METALS), p=(0.35, 0.18, 0.16, 0.18, 0.13))] * rng.uniform(0.75, 1.3)
    colours = np.tile(metal, (len(profile) - 1, 1))
    colours[0] = rng.uniform(12, 60) if rng.random() < 0.4 else rng.uniform(70, 200)
    colours[4:-4:2] = any_colour(rng) if rng.random() < 0.12 else metal * rng.uniform(0.45, 1)
    inks = [any_colour(rng) for _ in range(3)]
    if rng.random() < 0.3:
        inks = [list(rng.uniform(0.3, 0.8) * (np.array(ink) + np.mean(ink)) / 2) for ink in inks]
    colours[-4:] = (inks[0], metal, any_colour(rng), rng.uniform(10, 45, 1).repeat(3))[rng.integers(4)]
    gloss = np.full(len(colours), rng.uniform(0.1, 1))
    gloss[-4:] = rng.uniform(0, 0.6)

    shape = _VANES[rng.choice(len(_VANES), p=(0.55, 0.15, 0.2, 0.1))]
    vane = shape * (rng.uniform(36, 47), rng.uniform(14.5, 19)) + (shaft_end - 5, 0)
    opacity = rng.uniform(0.5, 0.95) if rng.random() < 0.2 else 1.0
    edge = (any_colour(rng), [rng.uniform(60, 200)] * 3, inks[0])[rng.choice(3, p=(0.2, 0.3, 0.5))]
    # Even black foil catches the light. A dart that cannot be seen teaches a net to take any speck for one.
    edge = list(np.maximum(edge, rng.uniform(45, 90)))
    return DartStyle(np.array(profile), colours, gloss, vane, _random_print(rng, inks), opacity, edge)


def _random_print(rng: np.random.Generator, inks: list[list[float]]) -> Pixels:
    kind = rng.random()
    if kind < 0.3:
        if kind < 0.12:
            inks = [[rng.uniform(170, 250)] * 3, inks[1]]
        rows, columns = np.indices((PRINT_SIDE, PRINT_SIDE)) // rng.integers(3, 10, (2, 1, 1))
        checks = (rows * (rng.random() < 0.7) + columns) % 2
        return np.asarray(np.clip(inks, 0, 255).astype(np.uint8)[checks])
    picture = np.full((PRINT_SIDE, PRINT_SIDE, 3), np.clip(inks[0], 0, 255), np.uint8)
    scribble(picture, rng, inks, 0 if kind < 0.5 else int(rng.integers(2, 9)))
    if rng.random() < 0.5:
        mottle = rng.integers(128 - rng.integers(20, 90), 170, (8, 8, 1), np.uint8).repeat(3, axis=2)
        return cv2.multiply(picture, cv2.resize(mottle, picture.shape[:2]), scale=1 / 128)
    return picture
