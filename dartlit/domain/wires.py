"""How close a dart came to another score."""

import math
from bisect import bisect_left
from typing import NamedTuple

from dartlit.domain.board import SECTOR_DEGREES, Board, Score

_STEP_ACROSS_MM = 1e-6


class NearestWire(NamedTuple):
    distance_mm: float
    across: Score


def nearest_wire(board: Board, x_mm: float, y_mm: float) -> NearestWire:
    """Every wire around a segment changes the score. In the bulls and off the board there are only rings."""
    radius, angle = math.hypot(x_mm, y_mm), math.atan2(x_mm, -y_mm)
    ring = bisect_left(board.radii_mm, radius)
    # Each is a distance, and the radius and angle of a point on the far side.
    crossings = []
    if ring > 0:
        crossings.append(
            (radius - board.radii_mm[ring - 1], board.radii_mm[ring - 1] - _STEP_ACROSS_MM, angle)
        )
    if ring < len(board.radii_mm):
        crossings.append((board.radii_mm[ring] - radius, board.radii_mm[ring] + _STEP_ACROSS_MM, angle))
    if board.bull_mm < radius <= board.double_outer_mm:
        sector = math.radians(SECTOR_DEGREES)
        middle = math.floor(angle / sector + 0.5) * sector
        side = math.copysign(sector, angle - middle)
        crossings.append((radius * math.sin(sector / 2 - abs(angle - middle)), radius, middle + side))
    distance, radius, angle = min(crossings)
    return NearestWire(abs(distance), board.score_at(radius * math.sin(angle), -radius * math.cos(angle)))
