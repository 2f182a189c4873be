"""Test-time augmentation (TTA), which settles doubtful tips.

The net's answer on a hard dart changes when the picture moves by a few pixels, so it is asked several times:
one more image is tiled with views of the tips, and all their votes are counted together.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Ints, Pixels, Places
from dartlit.domain.detections import DART, Detections
from dartlit.domain.selection import Selection
from dartlit.models.coder import RunNet
from dartlit.models.point.coder import STRIDE, TIP, TIP_OFFSET, VoteCoder
from dartlit.models.point.hough import Votes, cast_votes, count_votes

# A confidence this close to the threshold could as well lie on its other side.
_DOUBT = 0.2
# In cells: about what the net sees, and how far from a tip its votes may fall.
_LEAST_TILE, _REACH = 20, 4
_MOST_VOTES = 1024
_TURN_DEGREES, _ZOOM = 6.0, 0.06


class TtaVoteCoder(VoteCoder):
    def refine(
        self, detections: Detections, image: Pixels, maps: Sequence[Floats], selection: Selection, run: RunNet
    ) -> Detections:
        across = maps[0].shape[-1] // _LEAST_TILE
        # The best of the rest may be the true one.
        darts = detections[detections.classes == DART].most_confident_first()[: selection.max_darts + 1]
        doubted = np.abs(darts.confidences - selection.dart_confidence) < _DOUBT
        if across**2 < len(darts) or not doubted.any():
            return detections
        settled = _vote_again(darts.xy, image, maps[0], across, run)
        return Detections.pool([settled, detections[detections.classes != DART]])


def _vote_again(xy: Floats, image: Pixels, head: Floats, across: int, run: RunNet) -> Detections:
    """`head` is the map of `image`, and the second image has `across` tiles a side."""
    grid = head.shape[-1]
    tips: Places = grid * (xy @ np.array([1, 1j]))
    tile, tip_of_tile = grid // across, np.arange(across**2) % len(tips)
    turns, shifts = _views(tips[tip_of_tile], tile)

    (tiled_head,) = run(_tiled(image, turns, shifts, tile))
    places, weights = cast_votes(tiled_head, TIP, TIP_OFFSET, _MOST_VOTES)
    column, row = ((part // tile).clip(0, across - 1).astype(int) for part in (places.real, places.imag))
    view = row * across + column
    places = (places - tile * (column + 1j * row)) * turns[view] + shifts[view]
    # Each tile speaks for its own tip alone, whatever else it shows.
    own = _nearest(places, tips) == tip_of_tile[view]

    first = cast_votes(head, TIP, TIP_OFFSET)
    places, weights = np.append(first.places, places[own]), np.append(first.weights, weights[own])
    tip, looks = _nearest(places, tips), 1 + np.bincount(tip_of_tile)
    xy, confidences = count_votes(Votes(places[tip >= 0], (weights / looks[tip])[tip >= 0]), grid)
    return Detections(xy, confidences, np.full(len(xy), DART))


def _views(tips: Places, tile: int) -> tuple[Places, Places]:
    """A place p in the tile of each tip is p × turn + shift in the image."""
    # The same every time, so that a photo always gives the same score.
    turn, zoom, x, y = np.random.default_rng(0).uniform(-1, 1, (len(tips), 4)).T
    turns = np.exp(_ZOOM * zoom + 1j * np.radians(_TURN_DEGREES) * turn)
    return turns, tips - (tile / 2 * (1 + 1j) + x + 1j * y) * turns


def _tiled(image: Pixels, turns: Places, shifts: Places, tile: int) -> Pixels:
    tiled, side = np.zeros_like(image), tile * STRIDE
    # OpenCV has pixel centres at integers.
    shifts_px = STRIDE * shifts + (turns - 1) * (0.5 + 0.5j)
    for index, (turn, shift) in enumerate(zip(turns, shifts_px, strict=True)):
        top, left = (side * place for place in divmod(index, len(image) // side))
        warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        tiled[top : top + side, left : left + side] = cv2.warpAffine(
            image, warp, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
    return tiled


def _nearest(places: Places, tips: Places) -> Ints:
    """The index of a tip for each place, or -1 where none is in reach."""
    distances = np.abs(places[:, None] - tips)
    return np.where(distances.min(axis=1) < _REACH, distances.argmin(axis=1), -1)
