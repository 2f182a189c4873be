"""Finds a board's wires in the picture, near where a projection puts them, to a fraction of a pixel.

Neighbouring beds differ in colour, and the wires beside them don't. So a bed ends where that difference does,
whatever the board's colours are.
"""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, WIRE_DEGREES, polar_to_board
from dartlit.domain.projection import Projection

# Millimetres are those of a board whose double ring ends at 170.
OUTER_MM = STANDARD_BOARD.double_outer_mm
_STEP_MM = 0.5
_RADII_MM = np.arange(76, 176, _STEP_MM)
_BESIDE_DEGREES = np.array([[-5.5, -3.5], [3.5, 5.5]])
# On any board, these lie in the inner and the outer single bed, and the treble's middle between the third.
_INNER_BED_MM, _OUTER_BED_MM, _TREBLE_MM = (76, 86), (122, 146), (97, 106)
# Where each straight wire is found, and how far to either side it is looked for.
SPOKE_MM, _ACROSS_MM = np.array([55.0, 80.0, 125.0, 145.0]), np.arange(-6, 6.1, _STEP_MM)
# In a grey picture the beds of a ring can look alike. Its wires are then taken to be of steel.
_LEAST_RING_CONTRAST, _STEEL_WIRE_MM = 0.2, 1.0
_BULL_BED_MM, _WIDEST_RING_MM = 12.0, 22.0


class Edges(NamedTuple):
    """A column for each of the twenty straight wires. A dart or a hand spoils some of them."""

    rings_mm: Floats  # [3, 20]: the radii of the treble ring's two wires, and of the double ring's inner one
    spokes_mm: Floats  # [len(SPOKE_MM), 20]: how far clockwise of its place the wire lies
    wire_mm: float  # how thick the wires are


def find_edges(image: Pixels, projection: Projection) -> Edges:
    beside = polar_to_board(_RADII_MM, (_BESIDE_DEGREES[..., None] + WIRE_DEGREES)[..., None])
    left, right = _colours(image, projection, beside).mean(axis=1)
    differences = right - left
    inner, outer = (
        _likeness(differences, _mean_in(differences, bed)) for bed in (_INNER_BED_MM, _OUTER_BED_MM)
    )
    before_treble, past_treble, middle = np.searchsorted(_RADII_MM, [*_TREBLE_MM, sum(_OUTER_BED_MM) / 2])
    inside_treble = _RADII_MM[0] + _run_mm(inner[:, :past_treble])
    outside_treble = _RADII_MM[middle] - _run_mm(outer[:, middle:before_treble:-1])
    inside_double = _RADII_MM[middle] + _run_mm(outer[:, middle:])
    wire = _wire_width_mm(differences, inside_treble, outside_treble)
    rings = np.array([inside_treble + wire / 2, outside_treble - wire / 2, inside_double + wire / 2])
    return Edges(rings, _spokes_mm(image, projection), wire)


def find_bulls(image: Pixels, projection: Projection, wire_mm: float) -> Floats:
    """The radii of the two wires around the outer bull's bed, whose colour is the same all the way round."""
    radii, middle = np.arange(0, 2 * _BULL_BED_MM + _STEP_MM, _STEP_MM), round(_BULL_BED_MM / _STEP_MM)
    colours = _colours(image, projection, polar_to_board(radii, np.arange(0, 360, 6)[:, None]))
    unlike = np.median(np.linalg.norm(colours - np.median(colours[:, middle], axis=0), axis=2), axis=0)
    sides = np.array([unlike[middle::-1], unlike[middle:]]) - unlike[middle]
    likeness = (1 - sides / np.median(sides[:, -8:], axis=1, keepdims=True).clip(1)).clip(0, 1)
    return np.asarray(_BULL_BED_MM + (_run_mm(likeness) + wire_mm / 2) * (-1, 1))


def _spokes_mm(image: Pixels, projection: Projection) -> Floats:
    along = polar_to_board(SPOKE_MM[:, None] + np.array([-3, 0, 3])[:, None, None], WIRE_DEGREES)
    across = polar_to_board(_ACROSS_MM, WIRE_DEGREES[:, None] + 90)
    colours = _colours(image, projection, along[..., None, :] + across).mean(axis=0)
    colours = colours.reshape(-1, *colours.shape[2:]) - colours[:, :, -4:].mean(axis=2).reshape(-1, 1, 3)
    ends = _ACROSS_MM[0] + _run_mm(_likeness(colours, colours[:, :4].mean(axis=1)))
    return np.asarray(ends.reshape(len(SPOKE_MM), -1))


def _wire_width_mm(differences: Floats, starts_mm: Floats, ends_mm: Floats) -> float:
    """Half of what the treble's bed leaves of the gap between the single beds."""
    reach = round(_WIDEST_RING_MM / 2 / _STEP_MM)
    steps = np.arange(-reach, reach + 1)
    middles = np.searchsorted(_RADII_MM, ((starts_mm + ends_mm) / 2).clip(*_TREBLE_MM))
    around = differences[np.arange(len(middles))[:, None], middles[:, None] + steps]
    ring, single = around[:, reach - 2 : reach + 3].mean(axis=1), _mean_in(differences, _OUTER_BED_MM)
    if np.median(np.linalg.norm(ring, axis=1) - _LEAST_RING_CONTRAST * np.linalg.norm(single, axis=1)) <= 0:
        return _STEEL_WIRE_MM
    likeness = _likeness(around, ring)
    beds = _run_mm(likeness[:, reach:]) + _run_mm(likeness[:, reach::-1])
    return max(0.0, float(np.median(ends_mm - starts_mm - beds)) / 2)


def _colours(image: Pixels, projection: Projection, points_mm: Floats) -> Floats:
    scale = projection.board.double_outer_mm / OUTER_MM
    places = projection.to_image(scale * points_mm.reshape(-1, 2)) * image.shape[1::-1] - 0.5
    grid = places.astype(np.float32).reshape(-1, *points_mm.shape[-2:])
    colours = cv2.remap(image, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return colours.reshape(*points_mm.shape[:-1], 3).astype(np.float32)


def _mean_in(profiles: Floats, bed_mm: tuple[float, float]) -> Floats:
    return np.asarray(profiles[:, slice(*np.searchsorted(_RADII_MM, bed_mm))].mean(axis=1))


def _likeness(profiles: Floats, colours: Floats) -> Floats:
    """From 1 where a profile has its colour, to 0 where it has none of it."""
    shares = np.einsum("prc,pc->pr", profiles, colours) / np.square(colours).sum(axis=1, keepdims=True).clip(
        1
    )
    return np.asarray(shares.clip(0, 1))


def _run_mm(likeness: Floats) -> Floats:
    """How far each profile goes before it falls to a half. A short dip, such as a dart, does not end it."""
    last = np.cumsum(likeness - 0.5, axis=1).argmax(axis=1).clip(max=likeness.shape[1] - 2)
    high, low = (likeness[np.arange(len(last)), last + step] for step in (0, 1))
    return np.asarray(_STEP_MM * (last + ((high - 0.5) / (high - low).clip(1e-6)).clip(0, 1)))
