"""`data=synthetic` and `data=lifelike`: boards drawn as they are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Splits
from dartlit.data.sample import Sample
from dartlit.data.synthetic import scene as plain
from dartlit.data.synthetic.crowded import crowded_rows
from dartlit.data.synthetic.lifelike import scene as lifelike
from dartlit.data.synthetic.lifelike.pairs import draw_sample
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import Board


@dataclass(frozen=True)
class RenderedImages:
    draw: Callable[[Row, int, int, Board], Pixels]
    seed: int
    board: Board

    def read(self, row: Row, size: int) -> Pixels:
        return self.draw(row, size, self.seed, self.board)


class LifelikeImages(RenderedImages):
    def sample(self, row: Row, rng: np.random.Generator, size: int, pairs: bool) -> Sample:
        """The row's view and tips, with another board, other darts and another light at every draw."""
        return draw_sample(lifelike.Scene(row, size, self.seed, self.board, rng), pairs, rng)


@dataclass(frozen=True)
class RenderedSet:
    train_images: PositiveInt
    val_images: PositiveInt
    test_images: NonNegativeInt = 0
    render_seed: NonNegativeInt = 0
    # May be more than a game has: drawing the board costs as much as drawing ten darts.
    train_darts: PositiveInt = 3

    def load(self, board: Board) -> tuple[Splits, Images]:
        val = plain.invent_rows("val", self.val_images, self.render_seed, board)
        test = plain.invent_rows("test", self.test_images, self.render_seed, board)
        images = RenderedImages(plain.draw_row, self.render_seed, board)
        return Splits(self._train_rows(board), val, test), images

    def _train_rows(self, board: Board) -> list[Row]:
        return plain.invent_rows("train", self.train_images, self.render_seed, board, self.train_darts)


class CrowdedSet(RenderedSet):
    def _train_rows(self, board: Board) -> list[Row]:
        return crowded_rows(self.train_images, self.render_seed, board, self.train_darts)


@dataclass(frozen=True)
class LifelikeSet(RenderedSet):
    trebles_p: Chance = 0.0
    rigs_p: Chance = 0.0
    groups_p: Chance = 0.0

    def load(self, board: Board) -> tuple[Splits, Images]:
        invent = partial(lifelike.invent_rows, seed=self.render_seed, board=board, trebles_p=self.trebles_p)
        train = invent(
            "train",
            self.train_images,
            most_darts=self.train_darts,
            rigs_p=self.rigs_p,
            groups_p=self.groups_p,
        )
        val, test = invent("val", self.val_images), invent("test", self.test_images)
        return Splits(train, val, test), LifelikeImages(lifelike.draw_row, self.render_seed, board)
