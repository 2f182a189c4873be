"""`data=synthetic`: boards drawn as they are needed."""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveInt

from dartlit.datasets.source import Images
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board
from dartlit.labels.rows import Row
from dartlit.labels.splits import Splits
from dartlit.synthetic.scene import draw_row, invent_rows


@dataclass(frozen=True)
class RenderedImages:
    seed: int
    board: Board

    def read(self, row: Row, size: int) -> Pixels:
        return draw_row(row, size, self.seed, self.board)


@dataclass(frozen=True)
class RenderedSet:
    train_images: PositiveInt
    val_images: PositiveInt
    test_images: NonNegativeInt = 0
    render_seed: NonNegativeInt = 0

    def load(self, board: Board) -> tuple[Splits, Images]:
        train = invent_rows("train", self.train_images, self.render_seed, board)
        val = invent_rows("val", self.val_images, self.render_seed, board)
        test = invent_rows("test", self.test_images, self.render_seed, board)
        return Splits(train, val, test), RenderedImages(self.render_seed, board)
