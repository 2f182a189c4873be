"""Small full-resolution patches of an image and its target. Most of a photo has no dart to learn from."""

from dataclasses import dataclass

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import DART, Keypoints

_MOST_A_POINT = 3
# How far from the middle of its patch a point may lie, as a share of the side.
_OFF_CENTRE = 0.28


@dataclass(frozen=True)
class Patches:
    count: int
    size: int
    stride: int  # of the coarsest target
    relight: bool = True
    # The chances that a patch lies around such a point, and not anywhere.
    tips_p: float = 0.7
    calibration_p: float = 0.0

    def cut(
        self, image: Pixels, targets: list[Floats], keypoints: Keypoints, rng: np.random.Generator
    ) -> tuple[Pixels, list[Floats]]:
        """`[count, size, size, 3]`, and the same cells of each target."""
        grid, cells = len(image) // self.stride, self.size // self.stride
        centres = self._centres(keypoints, len(image), rng)
        corners = np.round(centres * grid - cells / 2).clip(0, grid - cells).astype(int)
        pictures = [image[y : y + self.size, x : x + self.size] for x, y in corners * self.stride]
        cut_targets = []
        for target in targets:
            finer = target.shape[-1] // grid
            side = finer * cells
            cut_targets.append(np.stack([target[:, y : y + side, x : x + side] for x, y in finer * corners]))
        return np.stack([_relight(own, rng) for own in pictures] if self.relight else pictures), cut_targets

    def _centres(self, keypoints: Keypoints, image_side: int, rng: np.random.Generator) -> Floats:
        centres = free = rng.uniform(0.02, 0.98, (self.count, 2))
        is_tip = keypoints.classes == DART
        for wanted, chance in (is_tip, self.tips_p), (~is_tip, self.calibration_p):
            if chance and wanted.any():
                points = rng.permutation(keypoints.xy[wanted])
                around = min(rng.binomial(self.count, chance), _MOST_A_POINT * len(points), len(free))
                jitter = rng.uniform(-_OFF_CENTRE, _OFF_CENTRE, (around, 2)) * self.size / image_side
                free[:around] = np.resize(points, (around, 2)) + jitter
                free = free[around:]
        return centres


def _relight(patch: Pixels, rng: np.random.Generator) -> Pixels:
    """A dozen photos have too few lights among them."""
    gain = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, 3))
    curve = 255 * gain * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.1))
    # Three channels at a time, which is far faster, and the same for the picture before.
    relit = cv2.LUT(patch.reshape(len(patch), -1, 3), curve.clip(0, 255).astype(np.uint8)[None])
    return relit.reshape(patch.shape)
