"""What training and evaluation ask of a data set."""

from pathlib import Path
from typing import Protocol, runtime_checkable

from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Splits
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board


class Images(Protocol):
    def read(self, row: Row, size: int) -> Pixels:
        """The row's crop, stretched to a square of `size`."""


@runtime_checkable
class ImageFiles(Images, Protocol):
    def file_of(self, row: Row) -> Path:
        """The whole photo."""


class Source(Protocol):
    def load(self, board: Board) -> tuple[Splits, Images]:
        """Checks every row and image, and divides the rows."""
