"""Photos that are the same, and photos that show the same darts. A fixed camera makes all look alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.common.progress import with_progress
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats, Pixels

_SIDE, _COARSE_SIDE = 64, 6
# In grey levels, with the image's mean at 100. A dart changes its cells by more, and noise or JPEG by less.
_CHANGED = 9
# Of the cells. Two more darts and their shadows change fewer.
_MOST_CHANGED = 0.03
# In fractions of the image: two clicks on one tip. And in cells: what counts as around it.
_SAME_TIP, _AROUND = 0.005, 3


class Twins(NamedTuple):
    first: Row
    second: Row
    identical: bool  # else they only share a dart


def find_twins(rows: Sequence[Row], splits: Sequence[str | None], images: Images) -> Iterator[Twins]:
    """Identical photos anywhere, and shared darts between splits. Each row is paired with one before it."""
    small = [_thumbnail(images.read(row, 4 * _SIDE)) for row in with_progress(rows, "Comparing")]
    coarse = np.array(
        [cv2.resize(own, (_COARSE_SIDE,) * 2, interpolation=cv2.INTER_AREA).ravel() for own in small]
    )
    owners = np.repeat(np.arange(len(rows)), [len(row.tips) for row in rows])
    tips = np.array([complex(*tip) for row in rows for tip in row.tips])
    for index, row in enumerate(rows):
        near = np.flatnonzero(np.abs(coarse[:index] - coarse[index]).max(axis=1) < _CHANGED / 3).tolist()
        same = (other for other in near if cv2.norm(small[index], small[other], cv2.NORM_INF) < _CHANGED)
        # One in another split matters most.
        if (twin := min(same, key=lambda other: splits[other] == splits[index], default=None)) is not None:
            yield Twins(rows[twin], row, True)
            continue
        sharing = (
            other
            for tip in row.tips
            for other in owners[(np.abs(tips - complex(*tip)) < _SAME_TIP) & (owners < index)].tolist()
            if splits[other] != splits[index] and _show_one_dart(small[index], small[other], np.array(tip))
        )
        if (twin := next(sharing, None)) is not None:
            yield Twins(rows[twin], row, False)


def _thumbnail(image: Pixels) -> Pixels:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    small = cv2.resize(cv2.GaussianBlur(grey, (0, 0), 1), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(small * (100 / max(float(small.mean()), 1)))


def _show_one_dart(first: Pixels, second: Pixels, tip: Floats) -> bool:
    """Another dart in the same hole would lean another way."""
    changed = cv2.absdiff(first, second) >= _CHANGED
    x, y = (tip * _SIDE).clip(_AROUND, _SIDE - 1).astype(int)
    around = changed[y - _AROUND : y + _AROUND + 1, x - _AROUND : x + _AROUND + 1]
    return bool(changed.mean() < _MOST_CHANGED and not around.any())
