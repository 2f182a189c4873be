"""Which of four points is which, going by where they lie."""

from typing import Literal

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import CALIBRATION_DEGREES

Order = tuple[int, ...]
UPRIGHT: Order = (0, 1, 2, 3)


def upright_order(points: Floats) -> Order:
    """The indices of the points that would be top, bottom, left and right on an upright board."""
    x, y = (points - points.mean(axis=0)).T
    angles = np.arctan2(x, -y)
    clockwise = np.argsort(angles)
    candidates = [np.roll(clockwise, turn)[[0, 2, 3, 1]] for turn in range(4)]
    best = max(candidates, key=lambda order: np.cos(angles[order] - np.radians(CALIBRATION_DEGREES)).sum())
    return tuple(best.tolist())


def fault_of_order(order: Order) -> Literal["crossed", "mirrored", "turned"] | None:
    """A camera on its side gives turned points, and a selfie camera mirrored ones. None gives crossed."""
    if order == UPRIGHT:
        return None
    if {order[0], order[1]} not in ({0, 1}, {2, 3}):
        return "crossed"
    return "turned" if order in ((1, 0, 3, 2), (2, 3, 1, 0), (3, 2, 0, 1)) else "mirrored"
