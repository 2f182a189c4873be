"""Small full-resolution patches of a sample. Most of a photo has no dart to learn from."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from dartlit.data.sample import DartState, Sample
from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Keypoints
from dartlit.domain.orientation import unmirrored

_MOST_A_POINT = 3
# How far from the middle of its patch a point may lie, as a share of the side.
_OFF_CENTRE = 0.28
# Of a resampled patch: its usual turn in radians, and its stretch and shear, which a wide lens adds too.
_TURN, _SHEAR = 0.08, 0.04


@dataclass(frozen=True)
class Patches:
    count: int
    size: int
    stride: int  # of the coarsest target
    # The chances that a patch lies around such a point, and not anywhere.
    tips_p: float = 0.7
    calibration_p: float = 0.0
    # Above 1, each patch is resampled: mirrored, sheared, and scaled by up to this factor either way.
    scale: float = 1.0
    # The chance that a resampled patch is turned by any angle.
    turn_p: float = 0.0

    def __call__(self, sample: Sample, rng: np.random.Generator) -> list[Sample]:
        cut = self._resample if self.scale > 1 else self._crop
        return [cut(sample, centre, rng) for centre in self._centres(sample, rng)]

    def _centres(self, sample: Sample, rng: np.random.Generator) -> Floats:
        centres = free = rng.uniform(0.02, 0.98, (self.count, 2))
        tips = sample.darts.tips[sample.darts.states != DartState.UNSURE]
        for wanted, chance in (tips, self.tips_p), (sample.calibration.xy, self.calibration_p):
            if chance and len(wanted):
                around = min(rng.binomial(self.count, chance), _MOST_A_POINT * len(wanted), len(free))
                jitter = rng.uniform(-_OFF_CENTRE, _OFF_CENTRE, (around, 2)) * self.size / len(sample.image)
                free[:around] = np.resize(rng.permutation(wanted), (around, 2)) + jitter
                free = free[around:]
        return centres

    def _crop(self, sample: Sample, centre: Floats, rng: np.random.Generator) -> Sample:
        """Within the image, and on its grid."""
        grid, cells = len(sample.image) // self.stride, self.size // self.stride
        corner = np.round(centre * grid - cells / 2).clip(0, grid - cells)
        affine = np.column_stack([np.eye(2) * grid, -corner]) / cells
        return sample.warped(affine, self.size, cv2.INTER_NEAREST)

    def _resample(self, sample: Sample, centre: Floats, rng: np.random.Generator) -> Sample:
        """At any phase of the grid."""
        zoom = self.scale ** rng.triangular(-1, 0, 1) * len(sample.image) / self.size
        turn = rng.uniform(0, 2 * np.pi) if rng.random() < self.turn_p else rng.normal(0, _TURN)
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        mirror = rng.choice([-1, 1])
        linear = zoom * rotation @ (np.diag([mirror, 1]) + rng.normal(0, _SHEAR, (2, 2)))
        # A patch at the edge would be half black.
        margin = min(0.5, 0.3 / zoom)
        affine = np.column_stack([linear, 0.5 - linear @ centre.clip(margin, 1 - margin)])
        patch = sample.warped(affine, self.size, cv2.INTER_CUBIC if rng.random() < 0.3 else cv2.INTER_LINEAR)
        if mirror > 0:
            return patch
        if patch.board is None:
            # Without the board, there is no telling where a mirror puts the other points.
            return replace(patch, calibration=Keypoints(np.empty((0, 2)), np.empty(0, int)))
        return patch.with_board(unmirrored(patch.board))


def relight(sample: Sample, rng: np.random.Generator) -> Sample:
    """A dozen photos have too few lights among them."""
    gain = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, 3))
    curve = 255 * gain * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.1))
    table = curve.clip(0, 255).astype(np.uint8)[None]
    return sample.with_pictures(lambda picture: cv2.LUT(picture, table))
