"""Test-time augmentation: each tip is looked at again, enlarged and turned, and the answers are averaged.

A true dart is found in every view, while what only resembles one seldom is.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import Detections, Gaussians
from dartlit.domain.outcomes import match_tips
from dartlit.media.input_form import split_pair
from dartlit.models.coder import RunNet

# A tile is as large as the starter's training patches.
_TILE = 160
# In pixels: how far from a tip another view may put it.
_REACH = 13.0
_LEAST_CONFIDENCE = 0.1


class View(NamedTuple):
    zoom: float
    degrees: float

    def around(self, centre_px: Floats) -> Floats:
        """`[2, 3]`: from a tile's pixels to the image's."""
        turn = cv2.getRotationMatrix2D((0, 0), -self.degrees, 1 / self.zoom)[:, :2]
        return np.column_stack([turn, centre_px - turn @ np.full(2, _TILE / 2)])


def tiles_in(input_size: int) -> int:
    return (input_size // _TILE) ** 2


def look_again(
    tips: Gaussians, image: Pixels, views: Sequence[View], run: RunNet, read: Callable[[Floats], Detections]
) -> Gaussians:
    """`image` may be a pair. `read` finds the tips in a tile's map."""
    size, pictures = len(image), split_pair(image)
    looks = [(tip, view.around(size * tips.xy[tip])) for tip, view in product(range(len(tips)), views)]
    heads = _run_tiled([_tile(pictures, view) for _, view in looks], size // _TILE, run)
    confidences: Floats = tips.confidences.astype(float)
    precisions: Floats = np.linalg.inv(tips.covariances.astype(float))
    pulls: Floats = precisions @ tips.xy[..., None]
    for (tip, view), head in zip(looks, heads, strict=True):
        seen = read(head)
        seen, turn = seen[seen.confidences >= _LEAST_CONFIDENCE], view[:, :2] * _TILE / size
        xy = seen.xy @ turn.T + view[:, 2] / size
        # Each tile speaks for its own tip alone, whatever else it shows.
        if (own := dict(match_tips(tips.xy, xy, _REACH / size)).get(tip)) is not None:
            precision = np.linalg.inv(turn @ seen.spreads()[own] @ turn.T)
            confidences[tip] += seen.confidences[own]
            precisions[tip] += precision
            pulls[tip] += precision @ xy[own, :, None]
    # The views' errors go together, so their mean is taken to be no surer than one of them.
    count, means = 1 + len(views), np.linalg.solve(precisions, pulls)[..., 0]
    return Gaussians(means, confidences / count, tips.classes, np.linalg.inv(precisions / count))


def _tile(pictures: Sequence[Pixels], view: Floats) -> Pixels:
    # OpenCV has pixel centres at integers.
    warp = np.column_stack([view[:, :2], view @ [0.5, 0.5, 1] - 0.5])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.dstack([cv2.warpAffine(own, warp, (_TILE, _TILE), flags=flags) for own in pictures])


def _run_tiled(tiles: Sequence[Pixels], most_across: int, run: RunNet) -> list[Floats]:
    """The map of each, from one pass over all."""
    rows = -(-len(tiles) // most_across)
    across = -(-len(tiles) // rows)
    filled = [*tiles, *[np.zeros_like(tiles[0])] * (rows * across - len(tiles))]
    (head,) = run(np.vstack([np.hstack(filled[row * across : (row + 1) * across]) for row in range(rows)]))
    return [own for row in np.split(head, rows, axis=1) for own in np.split(row, across, axis=2)][
        : len(tiles)
    ]
