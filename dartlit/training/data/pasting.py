"""More darts on the user's board, so that a dozen photos become thousands."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import NamedTuple

import cv2
import numpy as np
from lightning.pytorch.utilities import rank_zero_only
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.sample import Darts, DartState, Sample
from dartlit.data.synthetic.cutouts import Cutout, LabelledPhoto, cut_out_darts, white_of
from dartlit.data.synthetic.lifelike import scene
from dartlit.data.synthetic.lifelike.pairs import PAIR_P, draw_sample
from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.data.synthetic.lifelike.throws import Throws, crowd, random_tips
from dartlit.data.synthetic.lifelike.view import View, random_distance
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.homography import project

_PHOTOS_A_FOLDER, _MOST_FOLDERS = 30, 6
_DARTS_A_SCENE, _TREBLES_P = 10, 0.2
# Of a board's light sectors, in the renderer's own light.
_RENDERED_WHITE = 200
# The shares of a pair's pasted darts that stand, came and went. The photo's own stand.
_STATE_CHANCES = (0.25, 0.55, 0.2)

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
        if sample.board is None or not rendered + count:
            return sample
        chosen = [cutouts[place] for place in rng.integers(max(1, len(cutouts)), size=count)]
        return self._with_darts(sample, sample.board, rendered, chosen, rng)

    def _with_darts(
        self,
        sample: Sample,
        calibration: Floats,
        rendered: int,
        cutouts: list[Cutout],
        rng: np.random.Generator,
    ) -> Sample:
        size, white = len(sample.image), white_of(sample.image)
        view = View.guess(calibration, size, random_distance(rng), self._board, rng)
        tips_mm = crowd(random_tips(rng, rendered + len(cutouts), self._board, _TREBLES_P), rng)
        throws, tips_px = (
            Throws(sample.image, view, tips_mm[:rendered], rng),
            project(view.board_to_px, tips_mm),
        )
        pasted = [
            cutout.at(tip, white, self._relight, rng)
            for cutout, tip in zip(cutouts, tips_px[rendered:], strict=True)
        ]
        lens = _Lens(white, rng.uniform(0.4, 1.1), rng.uniform(0, 4))

        def paste(photo: Pixels, shown: NDArray[np.bool_]) -> Pixels:
            picture = photo.copy()
            sprites = throws.stand(picture, np.flatnonzero(shown[:rendered]).tolist())
            for sprite in [
                *(lens.see(sprite, rng) for sprite in sprites),
                *compress(pasted, shown[rendered:]),
            ]:
                lay_over(picture, sprite)
            return picture

        darts = Darts.standing((throws.joints_px + 0.5) / size) + Darts.at((tips_px[rendered:] + 0.5) / size)
        before = sample.before
        if before is not None or (self._pairs and rng.random() < PAIR_P):
            darts = replace(darts, states=rng.choice(len(DartState), len(darts), p=_STATE_CHANCES))
            before = paste(sample.image if before is None else before, darts.states != DartState.CAME)
        image = paste(sample.image, darts.states != DartState.WENT)
        return replace(sample, image=image, before=before, darts=sample.darts + darts)


class _Lens(NamedTuple):
    """Makes a rendered dart look as the photo's own things do."""

    white: Floats
    blur: float
    noise: float

    def see(self, sprite: Sprite, rng: np.random.Generator) -> Sprite:
        rgba = cv2.transform(sprite.rgba, np.diag([*(self.white / _RENDERED_WHITE), 1]))
        rgba = cv2.GaussianBlur(rgba, (5, 5), self.blur)
        noisy = add_noise(np.ascontiguousarray(rgba[..., :3]), self.noise, rng)
        rgba[..., :3] = np.minimum(noisy, rgba[..., 3:])
        return sprite._replace(rgba=rgba)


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
