"""Runs albumentations on an image and its keypoints, with draws that the caller seeds."""

import random
import warnings
from collections.abc import Sequence

import albumentations
import cv2
import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.detections import Keypoints
from dartlit.media.input_form import split_pair

# These would carry the left point to the right, and so on.
_REORDERING = (
    albumentations.HorizontalFlip,
    albumentations.VerticalFlip,
    albumentations.Transpose,
    albumentations.RandomRotate90,
    albumentations.D4,
)


class Augmentation:
    def __init__(
        self, steps: Sequence[albumentations.BasicTransform], p: float = 1.0, relight: bool = True
    ) -> None:
        """`relight` is for the steps outside this pipeline that vary the light: pasting and patches."""
        self.relight = relight
        for step in steps:
            if isinstance(step, _REORDERING):
                name = type(step).__name__
                raise ValueError(f"{name} corrupts the calibration classes: use the flips of BoardWarp")
        keypoints = albumentations.KeypointParams("xy", remove_invisible=False)
        # It warns of a pipeline in which no step moves the keypoints.
        with warnings.catch_warnings(action="ignore"):
            self._pipeline = albumentations.Compose(
                list(steps),
                keypoint_params=keypoints,
                p=p,
                additional_targets={"before": "image"},
                strict=True,
            )

    def __call__(self, image: Pixels, keypoints: Keypoints, seed: Sequence[int]) -> tuple[Pixels, Keypoints]:
        rng = np.random.default_rng(seed)
        self._pipeline.set_random_state(rng, random.Random(int(rng.integers(2**63))))
        # Warps put pixel centres at integers. The class rides along as a third column.
        points = np.column_stack([keypoints.xy * image.shape[1::-1] - 0.5, keypoints.classes])
        # A pair's two pictures get the same steps.
        pictures = dict(zip(("image", "before"), split_pair(image), strict=False))
        result = self._pipeline(**pictures, keypoints=points)
        image = cv2.merge([result[name] for name in pictures])
        points = np.reshape(result["keypoints"], (-1, 3))
        return image, Keypoints((points[:, :2] + 0.5) / image.shape[1::-1], points[:, 2].astype(int))
