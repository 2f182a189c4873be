"""Small full-resolution patches of an image and its target. Most of a photo has no dart to learn from."""

from dataclasses import dataclass

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import DART, Keypoints

_AROUND_TIPS, _MOST_A_TIP = 0.7, 3
# How far from the middle of its patch a tip may lie, as a share of the side.
_OFF_CENTRE = 0.28


@dataclass(frozen=True)
class Patches:
    count: int
    size: int
    stride: int  # of the targets
    relight: bool = True

    def cut(
        self, image: Pixels, targets: list[Floats], keypoints: Keypoints, rng: np.random.Generator
    ) -> tuple[Pixels, list[Floats]]:
        """`[count, size, size, 3]`, and the same cells of each target."""
        centres = rng.uniform(0.02, 0.98, (self.count, 2))
        tips = rng.permutation(keypoints.xy[keypoints.classes == DART])
        if len(tips):
            around = min(rng.binomial(self.count, _AROUND_TIPS), _MOST_A_TIP * len(tips))
            jitter = rng.uniform(-_OFF_CENTRE, _OFF_CENTRE, (around, 2)) * self.size / len(image)
            centres[:around] = np.resize(tips, (around, 2)) + jitter
        grid, cells = len(image) // self.stride, self.size // self.stride
        corners = np.round(centres * grid - cells / 2).clip(0, grid - cells).astype(int)
        pictures = [image[y : y + self.size, x : x + self.size] for x, y in corners * self.stride]
        return np.stack([_relight(picture, rng) for picture in pictures] if self.relight else pictures), [
            np.stack([target[:, y : y + cells, x : x + cells] for x, y in corners]) for target in targets
        ]


def _relight(patch: Pixels, rng: np.random.Generator) -> Pixels:
    """A dozen photos have too few lights among them."""
    gain = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, 3))
    curve = 255 * gain * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.1))
    # The same for the picture before.
    return cv2.LUT(patch, np.tile(curve.clip(0, 255).astype(np.uint8), patch.shape[2] // 3)[None])
