"""Calibration points that a net can learn, however the board is turned in each photo.

The nets go by the colours, which repeat every 36° and look the same in a mirror: augmentation even moves
the numerals about. So they are taught, of the twenty boards that fit the colours, the unmirrored one that is
nearest the set's usual turn, and the numeral reader does the rest.
"""

from collections.abc import Sequence

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.data.sample import Sample
from dartlit.domain.arrays import Floats
from dartlit.domain.board import SECTOR_DEGREES
from dartlit.domain.orientation import Turn, degrees_on_board, unmirrored


def boards_of(rows: Sequence[Row]) -> list[Floats]:
    """The calibration points of up to a thousand of them."""
    sample = (row.calibration_xy for row in rows[:: 1 + len(rows) // 1000])
    return [points for points in sample if points is not None]


class UsualTurn:
    def __init__(self, rows: Sequence[Row]) -> None:
        ups = [degrees_on_board(unmirrored(points), 0) for points in boards_of(rows)]
        self._up = float(np.angle(np.exp(1j * np.radians(ups)).sum(), deg=True))

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Sample:
        if sample.board is None:
            return sample
        board = unmirrored(sample.board)
        periods = round((degrees_on_board(board, 0) - self._up) / (2 * SECTOR_DEGREES))
        return sample.with_board(Turn(2 * periods).of(board))
