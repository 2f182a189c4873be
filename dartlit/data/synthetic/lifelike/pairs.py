"""A scene and an earlier picture of it, for a net that learns which darts are new."""

import cv2
import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.lifelike.scene import Scene
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import NEW_DART, Keypoints

# Of the samples. The rest teach the net to do without the picture before.
PAIR_P = 0.45
_EMPTY_BEFORE, _KNOCKED = 0.25, 0.15


def as_pair(
    image: Pixels, before: Pixels, keypoints: Keypoints, new_tips: Floats
) -> tuple[Pixels, Keypoints]:
    """Six channels, and the new tips marked a second time."""
    xy, classes = (
        np.vstack([keypoints.xy, new_tips]),
        np.append(keypoints.classes, np.full(len(new_tips), NEW_DART)),
    )
    return cv2.merge([image, before]), Keypoints(xy, classes)


def draw_sample(scene: Scene, row: Row, pairs: bool, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
    """With `pairs`, some are."""
    if not pairs or rng.random() > PAIR_P:
        return scene.photograph(), row.keypoints
    is_old = rng.random(len(row.tips)) < (0 if rng.random() < _EMPTY_BEFORE else 0.5)
    knocked = np.flatnonzero(rng.random(len(row.tips)) < _KNOCKED).tolist()
    before = scene.photograph(np.flatnonzero(is_old).tolist(), knocked)
    return as_pair(scene.photograph(), before, row.keypoints, row.tips_xy[~is_old])
