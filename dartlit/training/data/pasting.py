"""More darts on the user's board, so that a dozen photos become thousands."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from lightning.pytorch.utilities import rank_zero_only
from pydantic import NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.sample import Sample
from dartlit.data.synthetic.cutouts import Cutout, LabelledPhoto, cut_out_darts
from dartlit.data.synthetic.lifelike import scene
from dartlit.data.synthetic.lifelike.pairs import PAIR_P, draw_sample
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.pasted import with_darts
from dartlit.domain.board import Board

_PHOTOS_A_FOLDER, _MOST_FOLDERS = 30, 6
_DARTS_A_SCENE = 10

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pasting:
    """The most darts of each kind to add to a photo, and the chances of a rendered scene and of more wear."""

    rendered_darts: NonNegativeInt = 0
    own_darts: NonNegativeInt = 0
    scene_p: Chance = 0.0
    wear_p: Chance = 0.0
    # A set with more photos than this learns best from its own darts: pasting gets rarer in proportion.
    few_photos: PositiveInt = 15

    @property
    def changes_images(self) -> bool:
        return bool(self.rendered_darts or self.own_darts or self.scene_p or self.wear_p)


def rendered_scene(size: int, board: Board, pairs: bool, rng: np.random.Generator) -> Sample:
    seed = int(rng.integers(2**62))
    (row,) = scene.invent_rows("train", 1, seed, board, _DARTS_A_SCENE)
    return draw_sample(scene.Scene(row, size, seed, board), pairs, rng)


class Paster:
    def __init__(
        self,
        pasting: Pasting,
        rows: Sequence[Row],
        images: Images,
        size: int,
        board: Board,
        relight: bool = True,
        pairs: bool = False,
    ) -> None:
        self._pasting, self._board, self._relight, self._pairs = pasting, board, relight, pairs
        # Each of several sets is treated as it would be alone.
        self._chance = pasting.few_photos / len(rows)
        self._chances: dict[str, float] = {}
        self._cutouts: dict[str, list[Cutout]] = {}
        for _, group in groupby(rows, lambda row: row.of_set.name):
            members = list(group)
            self._chances |= {row.folder: pasting.few_photos / len(members) for row in members}
            self._cutouts |= _own_darts(members, images, size) if pasting.own_darts else {}
        if pasting.own_darts:
            count = sum(map(len, self._cutouts.values()))
            rank_zero_only(logger.info)("%d darts were cut out of the training photos, to be pasted", count)

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Sample:
        if rng.random() > self._chances.get(sample.folder, self._chance):
            return sample
        if rng.random() < self._pasting.scene_p:
            return rendered_scene(len(sample.image), self._board, self._pairs, rng)
        if self._pasting.wear_p and rng.random() < self._pasting.wear_p:
            seed = int(rng.integers(2**62))
            sample = sample.with_pictures(lambda picture: weather(picture, np.random.default_rng(seed)))
        rendered = int(rng.integers(self._pasting.rendered_darts + 1))
        # Another folder may have another camera.
        cutouts = self._cutouts.get(sample.folder, [])
        count = int(rng.integers(self._pasting.own_darts + 1)) if cutouts else 0
        if (calibration := sample.board) is None or not rendered + count:
            return sample
        chosen = [cutouts[place] for place in rng.integers(max(1, len(cutouts)), size=count)]
        if sample.before is None and self._pairs and rng.random() < PAIR_P:
            sample = replace(sample, before=sample.image)
        return with_darts(sample, calibration, self._board, rng, rendered, chosen, self._relight)


def _own_darts(rows: Sequence[Row], images: Images, size: int) -> dict[str, list[Cutout]]:
    folders = defaultdict(list)
    for row in rows:
        if row.calibration_xy is not None:
            folders[row.folder].append(row)
    cutouts = {}
    for members in sorted(folders.values(), key=len, reverse=True)[:_MOST_FOLDERS]:
        photos = [
            LabelledPhoto(
                images.read(row, size), np.array(row.calibration) * size - 0.5, row.tips_xy * size - 0.5
            )
            for row in members[:: -(-len(members) // _PHOTOS_A_FOLDER)]
        ]
        cutouts[members[0].folder] = cut_out_darts(photos)
    return cutouts
