"""Calibration points that a net can learn, however the board is turned in each photo.

The nets go by the colours, which repeat every 36° and look the same in a mirror: augmentation even moves
the numerals about. So they are taught, of the twenty boards that fit the colours, the unmirrored one that is
nearest the set's usual turn, and the numeral reader does the rest.
"""

from collections.abc import Callable, Sequence

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats
from dartlit.domain.board import SECTOR_DEGREES
from dartlit.domain.detections import CALIBRATION_CLASSES, Keypoints
from dartlit.domain.orientation import Turn, degrees_on_board, unmirrored


def boards_of(rows: Sequence[Row]) -> list[Floats]:
    """The calibration points of up to a thousand of them."""
    sample = (row.calibration_xy for row in rows[:: 1 + len(rows) // 1000])
    return [points for points in sample if points is not None]


class UsualTurn:
    """Wraps an `encode`."""

    def __init__(self, encode: Callable[[Keypoints], list[Floats]], rows: Sequence[Row]) -> None:
        ups = [degrees_on_board(unmirrored(points), 0) for points in boards_of(rows)]
        self._encode, self._up = encode, float(np.angle(np.exp(1j * np.radians(ups)).sum(), deg=True))

    def __call__(self, keypoints: Keypoints) -> list[Floats]:
        places = {kind: index for index, kind in enumerate(keypoints.classes.tolist())}
        if not set(CALIBRATION_CLASSES) <= set(places):
            return self._encode(keypoints)
        xy, four = keypoints.xy.copy(), [places[kind] for kind in CALIBRATION_CLASSES]
        board = unmirrored(xy[four])
        periods = round((degrees_on_board(board, 0) - self._up) / (2 * SECTOR_DEGREES))
        xy[four] = Turn(2 * periods).of(board)
        return self._encode(keypoints._replace(xy=xy))
