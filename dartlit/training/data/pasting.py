"""More darts on the user's board, so that a dozen photos become thousands."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from lightning.pytorch.utilities import rank_zero_only
from pydantic import NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.cutouts import Cutout, LabelledPhoto, cut_out_darts, white_of
from dartlit.data.synthetic.lifelike import scene
from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.data.synthetic.lifelike.sisal import weather
from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.data.synthetic.lifelike.throws import random_tips, throw_darts
from dartlit.data.synthetic.lifelike.view import View, random_distance
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.detections import DART, Keypoints
from dartlit.domain.homography import project

_PHOTOS_A_FOLDER, _MOST_FOLDERS = 30, 6
_DARTS_A_SCENE, _TREBLES_P = 10, 0.2
# Of a board's light sectors, in the renderer's own light.
_RENDERED_WHITE = 200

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


class Paster:
    def __init__(
        self,
        pasting: Pasting,
        rows: Sequence[Row],
        images: Images,
        size: int,
        board: Board,
        relight: bool = True,
    ) -> None:
        self._pasting, self._board, self._relight = pasting, board, relight
        self._chance = pasting.few_photos / len(rows)
        self._cutouts = _own_darts(rows, images, size) if pasting.own_darts else {}
        if pasting.own_darts:
            count = sum(map(len, self._cutouts.values()))
            rank_zero_only(logger.info)("%d darts were cut out of the training photos, to be pasted", count)

    def __call__(self, image: Pixels, row: Row, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
        size, board = len(image), self._board
        if rng.random() > self._chance:
            return image, row.keypoints
        if rng.random() < self._pasting.scene_p:
            seed = int(rng.integers(2**62))
            (row,) = scene.invent_rows("train", 1, seed, board, _DARTS_A_SCENE)
            return scene.draw_row(row, size, seed, board), row.keypoints
        if self._pasting.wear_p and rng.random() < self._pasting.wear_p:
            image = weather(image, rng)
        rendered = int(rng.integers(self._pasting.rendered_darts + 1))
        # Another folder may have another camera.
        cutouts = self._cutouts.get(row.folder, [])
        own = int(rng.integers(self._pasting.own_darts + 1)) if cutouts else 0
        if row.calibration_xy is None or not rendered + own:
            return image, row.keypoints

        image, white = image.copy(), white_of(image)
        view = View.of(row.calibration_xy, size, random_distance(rng), board)
        tips_mm = random_tips(rng, rendered + own, board, _TREBLES_P)
        tips_px = project(view.board_to_px, tips_mm)
        for sprite in throw_darts(image, view, tips_mm[:rendered], rng).sprites:
            lay_over(image, _as_photographed(sprite, white, rng))
        for tip_px in tips_px[rendered:]:
            lay_over(image, cutouts[rng.integers(len(cutouts))].at(tip_px, white, self._relight, rng))
        xy, classes = row.keypoints
        return image, Keypoints(
            np.vstack([xy, (tips_px + 0.5) / size]), np.append(classes, [DART] * len(tips_px))
        )


def _as_photographed(sprite: Sprite, white: Floats, rng: np.random.Generator) -> Sprite:
    rgba = cv2.transform(sprite.rgba, np.diag([*(white / _RENDERED_WHITE), 1]))
    rgba = cv2.GaussianBlur(rgba, (5, 5), rng.uniform(0.4, 1.1))
    noisy = add_noise(np.ascontiguousarray(rgba[..., :3]), rng.uniform(0, 4), rng)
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
