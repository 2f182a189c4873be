"""What training and evaluation ask of a data set."""

from typing import Protocol

from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board
from dartlit.labels.rows import Row
from dartlit.labels.splits import Splits


class Images(Protocol):
    def read(self, row: Row, size: int) -> Pixels:
        """The row's crop, stretched to a square of `size`."""


class Source(Protocol):
    def load(self, board: Board) -> tuple[Splits, Images]:
        """Checks every row and image, and divides the rows."""
