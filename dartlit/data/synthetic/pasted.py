"""Rendered and cut-out darts, stuck in a photo of a board."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.data.synthetic.cutouts import Cutout, white_of
from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.data.synthetic.lifelike.throws import Throws, crowd, random_tips
from dartlit.data.synthetic.lifelike.view import View, random_distance
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.homography import project

_TREBLES_P = 0.2
# Of a board's light sectors, in the renderer's own light.
_RENDERED_WHITE = 200
# The shares of a pair's pasted darts that stand, came and went. The photo's own stand.
_STATE_CHANCES = (0.25, 0.55, 0.2)


def with_darts(
    sample: Sample,
    calibration: Floats,
    board: Board,
    rng: np.random.Generator,
    rendered: int,
    cutouts: Sequence[Cutout] = (),
    relight: bool = True,
) -> Sample:
    """In a pair, some of the darts stand, some came and some went."""
    size, white = len(sample.image), white_of(sample.image)
    view = View.guess(calibration, size, random_distance(rng), board, rng)
    tips_mm = crowd(random_tips(rng, rendered + len(cutouts), board, _TREBLES_P), rng)
    throws, tips_px = Throws(sample.image, view, tips_mm[:rendered], rng), project(view.board_to_px, tips_mm)
    pasted = [
        cutout.at(tip, white, relight, rng) for cutout, tip in zip(cutouts, tips_px[rendered:], strict=True)
    ]
    lens = _Lens(white, rng.uniform(0.4, 1.1), rng.uniform(0, 4))

    def paste(photo: Pixels, shown: NDArray[np.bool_]) -> Pixels:
        picture = photo.copy()
        sprites = throws.stand(picture, np.flatnonzero(shown[:rendered]).tolist())
        for sprite in [*(lens.see(sprite, rng) for sprite in sprites), *compress(pasted, shown[rendered:])]:
            lay_over(picture, sprite)
        return picture

    darts = Darts.standing((throws.joints_px + 0.5) / size) + Darts.at((tips_px[rendered:] + 0.5) / size)
    before = sample.before
    if before is not None:
        darts = replace(darts, states=rng.choice(len(_STATE_CHANCES), len(darts), p=_STATE_CHANCES))
        before = paste(before, darts.states != DartState.CAME)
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
