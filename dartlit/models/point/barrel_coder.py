"""Every cell on the front of a dart votes for its tip, which is then found even where it is hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.arrays import Floats, Places
from dartlit.domain.detections import DART, Detections, Gaussians
from dartlit.models.point.axes import as_places, cell_centres, distances_to, in_sight, nearness
from dartlit.models.point.coder import CHANNELS, FAR, NEAR, TIP, TIP_OFFSET, VoteCoder
from dartlit.models.point.mean_shift import cast_votes, gather_votes
from dartlit.models.point.second_look import View

# The map has three more channels, for the precision of a vote for a tip.
PRECISION = slice(CHANNELS, CHANNELS + 3)
# The target has one more: nearness to a tip whose barrel is not labelled.
TIP_ALONE = CHANNELS
# The channels of a pair's third map.
WENT, COVERED = 0, 1
_LEAST_WENT = 0.05
# A dart's front is its point and this share of its barrel, up to this many cells.
_BARREL_SHARE, _REACH = 0.3, 7.0


@dataclass(frozen=True)
class BarrelCoder(VoteCoder):
    # A mirror image or a quarter turn would tell this net nothing new.
    views = View(1.0, 45.0), View(1.35, 15.0)

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        return {"votes": (PRECISION.stop, self.grid, self.grid)}

    @property
    def pair_outputs(self) -> dict[str, tuple[int, ...]]:
        return super().pair_outputs | {"changes": (2, self.grid, self.grid)}

    def _blank_target(self) -> Floats:
        return np.zeros((TIP_ALONE + 1, self.grid, self.grid), np.float32)

    def mark_darts(self, target: Floats, darts: Darts) -> None:
        target[TIP] = target[TIP_OFFSET] = target[TIP_ALONE] = 0
        tips, fronts = self._fronts(darts)
        if not len(tips):
            return
        distances, to_tips = (
            distances_to(tips, fronts, self.grid),
            tips[:, None, None] - cell_centres(self.grid),
        )
        # Where two darts cross, a cell is for the one whose tip it can say more about.
        chosen = np.where(distances < FAR, distances + 0.15 * np.abs(to_tips), np.inf).argmin(axis=0)[None]
        target[TIP] = nearness(distances.min(axis=0), NEAR, FAR)
        to_tip = np.take_along_axis(to_tips, chosen, axis=0)[0] * (target[TIP] > 0)
        target[TIP_OFFSET] = to_tip.real, to_tip.imag
        target[TIP_ALONE] = target[TIP] * (tips == fronts)[chosen[0]]

    def encode_pair(self, sample: Sample, of_all: Floats) -> list[Floats]:
        changes = np.zeros(self.pair_outputs["changes"], np.float32)
        tips, fronts = self._fronts(sample.darts.that(DartState.WENT))
        if len(tips):
            changes[WENT] = nearness(distances_to(tips, fronts, self.grid).min(axis=0), NEAR, FAR)
        if sample.covered is not None:
            changes[COVERED] = (
                cv2.resize(sample.covered, (self.grid,) * 2, interpolation=cv2.INTER_AREA) / 255
            )
        return [*super().encode_pair(sample, of_all), changes]

    def _fronts(self, darts: Darts) -> tuple[Places, Places]:
        """The two ends of each that is in sight. With no barrel labelled, both are the tip."""
        tips, barrel_fronts, barrel_backs, _ = as_places(darts.joints, self.grid).T
        spans = np.nan_to_num(barrel_fronts + _BARREL_SHARE * (barrel_backs - barrel_fronts) - tips)
        ends = np.column_stack([tips, tips + spans * _REACH / np.abs(spans).clip(_REACH)])
        tips, fronts = ends[in_sight(ends, self.grid, FAR)].T
        return tips, fronts

    def _as_map(self, target: Floats) -> Floats:
        sharp = np.zeros((3, *target.shape[1:]), np.float32)
        sharp[0] = 2
        return np.vstack([super()._as_map(target)[:CHANNELS], sharp])

    def tips(self, head: Floats) -> Detections:
        tips, grid = gather_votes(cast_votes(head[TIP], head[TIP_OFFSET], head[PRECISION])), head.shape[-1]
        covariances = np.linalg.inv(tips.precisions) / grid**2
        return Gaussians(tips.xy / grid, tips.confidences, np.full(len(tips.xy), DART), covariances)

    def decode_changes(self, maps: Sequence[Floats]) -> tuple[Detections, Floats]:
        chances = 1 / (1 + np.exp(-maps[0]))
        rows, columns = np.nonzero(chances[WENT] > _LEAST_WENT)
        cells = (np.column_stack([columns, rows]) + 0.5) / chances.shape[-1]
        return Detections.of_darts(cells, chances[WENT, rows, columns]), chances[COVERED]
