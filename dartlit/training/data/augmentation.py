"""Runs albumentations on a sample, with draws that the caller seeds."""

import random
import warnings
from collections.abc import Sequence
from dataclasses import replace

import albumentations
import numpy as np

from dartlit.data.sample import JOINTS, Darts, Sample
from dartlit.domain.arrays import Floats
from dartlit.domain.detections import DART, Keypoints

# These would carry the left point to the right, and so on.
_REORDERING = (
    albumentations.HorizontalFlip,
    albumentations.VerticalFlip,
    albumentations.Transpose,
    albumentations.RandomRotate90,
    albumentations.D4,
)
# In the place of a dart's state, for a point that is no tip.
_NO_TIP = -1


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
                additional_targets={"before": "image", "covered": "mask"},
                strict=True,
            )

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Sample:
        """A pair's two pictures get the same steps."""
        self._pipeline.set_random_state(rng, random.Random(int(rng.integers(2**63))))
        pictures = {"image": sample.image, "before": sample.before, "covered": sample.covered}
        given = {name: picture for name, picture in pictures.items() if picture is not None}
        result = self._pipeline(**given, keypoints=_as_table(sample))
        changed = replace(sample, **{name: result[name] for name in given})
        return _with_table(changed, np.reshape(result["keypoints"], (-1, 4)))


def _as_table(sample: Sample) -> Floats:
    """A row a known point: x and y, with pixel centres at integers, a tip's state, and the class."""
    (xy, classes), darts = sample.calibration, sample.darts
    states = np.full((len(darts), JOINTS), _NO_TIP)
    states[:, 0] = darts.states
    table = np.column_stack(
        [
            np.vstack([xy, darts.joints.reshape(-1, 2)]) * sample.image.shape[1::-1] - 0.5,
            np.append(np.full(len(xy), _NO_TIP), states),
            np.append(classes, np.full(states.size, DART)),
        ]
    )
    return np.asarray(table[~np.isnan(table[:, 0])])


def _with_table(sample: Sample, table: Floats) -> Sample:
    xy, (states, classes) = (table[:, :2] + 0.5) / sample.image.shape[1::-1], table[:, 2:].astype(int).T
    joints = sample.darts.joints.copy()
    known = ~np.isnan(joints[..., 0])
    if known.sum() == (classes == DART).sum():
        joints[known] = xy[classes == DART]
        darts = Darts(joints, sample.darts.states)
    else:  # a step has dropped or repeated points, and the rest no longer line up
        darts = replace(Darts.at(xy[states != _NO_TIP]), states=states[states != _NO_TIP])
    return replace(sample, calibration=Keypoints(xy[classes != DART], classes[classes != DART]), darts=darts)
