"""The seams between a board's bundles of sisal, and its loose fibres.

Where three seams meet, they look like a flight seen from behind. A fibre on black looks like a point.
"""

from functools import lru_cache

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.data.synthetic.lifelike.paint import smooth_noise, stroke
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import polar_to_board

_MAPS = 10
# Fine-tuning weathers photos and rendered faces in turn, and they differ in size.
_KEPT_MAPS = 2 * _MAPS
# Of a map's side to the picture's, which is cut from it.
_ROOM = 1.5


def weather(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """A square picture that a board about fills, with marks that are pale on dark and dark on pale."""
    side = len(picture)
    marks = np.zeros((side, side), np.uint8)
    for draw_map, most in ((_seams, 1.6), (_fibres, 1.0)):
        whole = draw_map(side, int(rng.integers(_MAPS)))
        top, left = rng.integers(len(whole) - side + 1, size=2)
        part = cv2.flip(whole[top : top + side, left : left + side], int(rng.integers(-1, 2)))
        cv2.addWeighted(marks, 1, part, most * rng.random(), 0, marks)
    tint = rng.uniform(0.12, 0.5) * rng.uniform(0.85, 1.1, 3)
    tinted = cv2.merge([cv2.convertScaleAbs(marks, alpha=share) for share in tint])
    light = cv2.cvtColor(cv2.convertScaleAbs(marks, alpha=-rng.uniform(0.5, 1), beta=255), cv2.COLOR_GRAY2RGB)
    return cv2.add(cv2.multiply(picture, light, scale=1 / 255), tinted)


@lru_cache(maxsize=_KEPT_MAPS)
def _seams(side: int, index: int) -> Pixels:
    rng = np.random.default_rng([index, 0])
    px_per_mm, side = side / (2 * RIM_MM), round(_ROOM * side)
    away_from_middles = np.ones((side, side), np.uint8)
    count = round((side / px_per_mm / rng.uniform(25, 50)) ** 2)
    away_from_middles[*rng.integers(side, size=(2, count))] = 0
    _, bundles = cv2.distanceTransformWithLabels(away_from_middles, cv2.DIST_L2, 5)
    borders = (bundles != np.roll(bundles, 1, axis=0)) | (bundles != np.roll(bundles, 1, axis=1))

    def noise(across_mm: float) -> Pixels:
        return smooth_noise(side, px_per_mm * across_mm, px_per_mm * across_mm, rng)

    y, x = (
        axis + px_per_mm * (0.3 * noise(3) + 1.2 * noise(18))
        for axis in np.indices(borders.shape, np.float32)
    )
    straight = cv2.GaussianBlur(borders.astype(np.float32), (0, 0), rng.uniform(0.3, 0.8))
    seams = cv2.remap(straight, x, y, cv2.INTER_LINEAR)
    return np.asarray((seams * (170 + 70 * noise(25) + 40 * noise(3))).clip(0, 255), dtype=np.uint8)


@lru_cache(maxsize=_KEPT_MAPS)
def _fibres(side: int, index: int) -> Pixels:
    rng = np.random.default_rng([index, 1])
    px_per_mm, side = side / (2 * RIM_MM), round(_ROOM * side)
    fibres = np.zeros((side, side), np.uint8)
    # They lie thickest where most darts have landed.
    thickets = rng.uniform(0, side, (25, 1, 2))
    matted = int(200 * rng.random() ** 2)
    for level in np.linspace(40, 255, 8):
        loose = rng.uniform(0, side, (int(rng.uniform(1e4, 6e4) / level), 2))
        starts = np.vstack([loose, *rng.normal(thickets, 18 * px_per_mm, (len(thickets), matted, 2))])
        lengths = np.append(rng.exponential(7, len(loose)), rng.uniform(1, 6, len(starts) - len(loose)))
        degrees = rng.uniform(0, 360, (len(starts), 1)) + rng.normal(0, 12, (len(starts), 4))
        steps = polar_to_board(px_per_mm * lengths[:, None] / 3, degrees)
        stroke(fibres, starts[:, None] + steps.cumsum(axis=1), [level])
    return fibres
