"""Whole visits: each scene with no dart, and then after each of its throws."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.lifelike.scene import Scene
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board


class Visits:
    def __init__(self, rows: Sequence[Row], seed: int, board: Board) -> None:
        self._whole_of = {_after(row, darts): row for row in rows for darts in range(len(row.tips) + 1)}
        self._scene = lru_cache(maxsize=1)(lambda row, size: Scene(row, size, seed, board))
        self.rows = list(self._whole_of)

    def read(self, row: Row, size: int) -> Pixels:
        return self._scene(self._whole_of[row], size).photograph(range(len(row.tips)))


def _after(row: Row, darts: int) -> Row:
    name = PurePosixPath(row.name)
    return replace(
        row, id=f"{row.id}-{darts}", name=str(name.with_stem(f"{name.stem}_{darts}")), tips=row.tips[:darts]
    )
