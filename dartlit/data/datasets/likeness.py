"""Photos that are the same, and photos that show the same darts.

A fixed camera makes all look alike, so no hash tells them apart. Each is compared with its nearest few.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Pixels

PICTURE_SIDE = 256
_SIDE, _SEARCH_SIDE, _COARSE_SIDE = 64, 16, 6
# In grey levels, with the image's mean at 100. A dart changes its cells by more, and noise or JPEG by less.
_CHANGED = 9
# Of the cells. Two more darts and their shadows change fewer.
_MOST_CHANGED = 0.03
# In fractions of the image: two clicks on one tip. And in cells: what counts as around it.
_SAME_TIP, _AROUND = 0.005, 3
# In the search for a shared dart, two clicks weigh as much as two more darts do in the coarse picture.
_TIP_WEIGHT = 10 / _SAME_TIP
_NEAREST_PHOTOS, _NEAREST_TIPS = 4, 8
# FLANN's randomised k-d trees, and the leaves that a search may visit.
_FOREST: dict[str, Any] = {"algorithm": 1, "trees": 4}
_SEARCH: dict[str, Any] = {"checks": 64}

_Array = NDArray[Any]


class Twins(NamedTuple):
    first: Row
    second: Row
    identical: bool  # else they only share a dart


class Thumbnail(NamedTuple):
    """In bytes and a factor, so that those of 100,000 photos take 400 MB."""

    cells: Pixels
    gain: float

    @classmethod
    def of(cls, picture: Pixels) -> Self:
        """`picture` is a square of `PICTURE_SIDE`."""
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
        small = _shrink(cv2.GaussianBlur(grey, (0, 0), 1), _SIDE)
        step = max(float(small.max()), 1) / 255
        return cls((small / step).round().astype(np.uint8), step * 100 / max(float(small.mean()), 1))

    @property
    def levels(self) -> _Array:
        return np.multiply(self.cells, self.gain, dtype=np.float32)


def find_twins(rows: Sequence[Row], splits: Sequence[str], small: Sequence[Thumbnail]) -> Iterator[Twins]:
    """Identical photos anywhere, and shared darts between splits. A row is the second of one pair at most."""
    coarse = _features(small, _COARSE_SIDE)
    identical = _identical(small, coarse, np.array(splits))
    sharing: dict[int, int] = {}
    for first, second in _sharing(rows, small, coarse, np.array(splits), across_only=True):
        sharing.setdefault(second, first)
    for index, row in enumerate(rows):
        if (twin := identical.get(index, sharing.get(index))) is not None:
            yield Twins(rows[twin], row, index in identical)


def alike_pairs(rows: Sequence[Row], small: Sequence[Thumbnail]) -> list[tuple[Row, Row]]:
    """Enough pairs to link all photos that are identical or share a dart, whatever their splits."""
    coarse, splits = _features(small, _COARSE_SIDE), np.array([row.split or "train" for row in rows])
    sharing = _sharing(rows, small, coarse, splits, across_only=False)
    pairs = [*_identical_pairs(small, coarse, splits), *sharing]
    return [(rows[first], rows[second]) for first, second in pairs]


def _shrink(image: _Array, side: int) -> _Array:
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


def _features(small: Sequence[Thumbnail], side: int) -> _Array:
    features = np.empty((len(small), side * side), np.float32)
    for index, thumbnail in enumerate(small):
        features[index] = _shrink(thumbnail.levels, side).ravel()
    return features


def _near_pairs(features: _Array, splits: _Array, count: int, across_only: bool) -> _Array:
    """[pair, 2], the lower index first: each row of `features` with about the nearest few in each split."""
    pairs = [np.empty((0, 2), int)]
    for split in np.unique(splits):
        members = np.flatnonzero(splits == split)
        asking = np.flatnonzero((splits != split) | (not across_only))
        if asking.size:
            cv2.setRNGSeed(0)  # for the same trees, and so the same findings, in every run
            index = cv2.flann.Index(features[members], _FOREST)
            nearest, _ = index.knnSearch(features[asking], min(count, len(members)), params=_SEARCH)
            pairs.append(
                np.column_stack([asking.repeat(nearest.shape[1]), members[nearest.astype(int).ravel()]])
            )
    unique = np.unique(np.sort(np.vstack(pairs)), axis=0)
    return np.asarray(unique[unique[:, 0] != unique[:, 1]])


def _identical_pairs(small: Sequence[Thumbnail], coarse: _Array, splits: _Array) -> Iterator[tuple[int, int]]:
    for first, second in _near_pairs(_features(small, _SEARCH_SIDE), splits, _NEAREST_PHOTOS, False).tolist():
        if (
            cv2.norm(coarse[first], coarse[second], cv2.NORM_INF) < _CHANGED / 3
            and cv2.norm(small[first].levels, small[second].levels, cv2.NORM_INF) < _CHANGED
        ):
            yield first, second


def _identical(small: Sequence[Thumbnail], coarse: _Array, splits: _Array) -> dict[int, int]:
    """A twin for all but the first of each group of identical photos."""
    same = defaultdict(list)
    for first, second in _identical_pairs(small, coarse, splits):
        same[first].append(second)
        same[second].append(first)
    twins: dict[int, int] = {}
    for start in sorted(same):
        group = [] if start in twins else [start]
        for member in group:
            fresh = [other for other in same[member] if other != start and other not in twins]
            twins |= dict.fromkeys(fresh, member)
            group += fresh
    # One in another split matters most.
    for index, others in same.items():
        if across := [other for other in others if other < index and splits[other] != splits[index]]:
            twins[index] = across[0]
    return twins


def _sharing(
    rows: Sequence[Row], small: Sequence[Thumbnail], coarse: _Array, splits: _Array, across_only: bool
) -> Iterator[tuple[int, int]]:
    """Rows that show one dart, the earlier first."""
    owners = np.repeat(np.arange(len(rows)), [len(row.tips) for row in rows])
    tips = np.array([tip for row in rows for tip in row.tips], np.float32).reshape(-1, 2)
    features = np.hstack([tips * _TIP_WEIGHT, coarse[owners]])
    pairs = _near_pairs(features, splits[owners], _NEAREST_TIPS, across_only)
    for earlier, later in pairs[np.linalg.norm(tips[pairs[:, 0]] - tips[pairs[:, 1]], axis=1) < _SAME_TIP]:
        first, second = int(owners[earlier]), int(owners[later])
        if _show_one_dart(small[first], small[second], tips[later]):
            yield first, second


def _show_one_dart(first: Thumbnail, second: Thumbnail, tip: _Array) -> bool:
    """Another dart in the same hole would lean another way."""
    changed = cv2.absdiff(first.levels, second.levels) >= _CHANGED
    x, y = (min(max(int(value * _SIDE), _AROUND), _SIDE - 1) for value in tip.tolist())
    around = changed[y - _AROUND : y + _AROUND + 1, x - _AROUND : x + _AROUND + 1]
    return bool(np.count_nonzero(changed) < _MOST_CHANGED * changed.size and not around.any())
