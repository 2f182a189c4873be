"""Photos that follow one another, as pairs for a net's second input."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.data.labels.sequences import successive
from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.arrays import Floats
from dartlit.domain.homography import project
from dartlit.domain.outcomes import match_tips
from dartlit.inference.alignment import find_warp, lay_over
from dartlit.training.data.samples import ReadSample

# As a share of the side. Each photo is labelled afresh, so one dart's labels lie up to this far apart.
_SAME_DART = 0.014


class RealPairs:
    """The photo after serves as the picture before too, which shows darts that go."""

    def __init__(self, read: ReadSample, rows: Sequence[Row], share: float) -> None:
        self._read, self._share = read, share
        self._neighbours = defaultdict[Row, list[Row]](list)
        for earlier, row in successive(list(dict.fromkeys(rows))):
            self._neighbours[row] += [earlier] * 3
            self._neighbours[earlier].append(row)
        self._warps: dict[tuple[Row, Row], Floats | None] = {}

    def __call__(self, row: Row, rng: np.random.Generator) -> Sample:
        sample, neighbours = self._read(row, rng), self._neighbours.get(row)
        if not neighbours or rng.random() >= self._share:
            return sample
        other = neighbours[rng.integers(len(neighbours))]
        earlier = self._read(other, rng)
        if (row, other) not in self._warps:
            self._warps[row, other] = find_warp(earlier.image, sample.image)
        if (warp := self._warps[row, other]) is None:
            return sample
        were = replace(earlier.darts, joints=project(np.linalg.inv(warp), earlier.darts.joints))
        return replace(
            sample, before=lay_over(earlier.image, warp, sample.image), darts=_since(were, sample.darts)
        )


def _since(were: Darts, are: Darts) -> Darts:
    """With the state of each. What is unsure in either picture is unsure in the pair."""
    old, new = were.present, are.present
    stood, stand = np.reshape(match_tips(old.tips, new.tips, _SAME_DART), (-1, 2)).astype(int).T
    unsure = were.that(DartState.UNSURE) + are.that(DartState.UNSURE)
    changed = new[~np.isin(np.arange(len(new)), stand)].that_now(DartState.CAME)
    changed += old[~np.isin(np.arange(len(old)), stood)].that_now(DartState.WENT)
    is_doubted = (np.linalg.norm(changed.tips[:, None] - unsure.tips, axis=2) < _SAME_DART).any(axis=1)
    changed = replace(changed, states=np.where(is_doubted, DartState.UNSURE, changed.states))
    return new[np.isin(np.arange(len(new)), stand)] + changed + unsure
