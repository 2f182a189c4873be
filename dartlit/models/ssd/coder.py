"""SSD's priors: keypoints are small boxes, stated relative to the priors that overlap them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Ints
from dartlit.domain.detections import CLASSES, Detections, Keypoints
from dartlit.models.boxes import LARGEST_LOG_SIZE, BoxCoder, Boxes, pairwise_iou
from dartlit.models.coder import frame_keypoints, logit_below, to_corners

# The classes and the background.
LABELS = CLASSES + 1
VARIANCES = np.array([0.1, 0.1, 0.2, 0.2])
# A prior's side at each stride, in boxes. All keypoints are one size, so a much larger one could match none.
_SCALES = {8: 1.0, 16: 1.2, 32: 1.4}


@cache
def _priors(input_size: int, box_size: float) -> Floats:
    """`[N, 4]` as centre and size: the finest scale first, and each row by row."""
    scales = []
    for stride, side in _SCALES.items():
        axis = (np.arange(input_size // stride) + 0.5) * stride / input_size
        centres = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
        scales.append(np.hstack([centres, np.full_like(centres, side * box_size)]))
    return np.vstack(scales)


@dataclass(frozen=True)
class PriorCoder(BoxCoder):
    match_iou: float = 0.35
    background_id: int = 0

    @property
    def class_labels(self) -> Ints:
        """Each class's column of the logits: they keep their order, around the background's."""
        return np.delete(np.arange(LABELS), self.background_id)

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        return {"locations": (len(self.priors), 4), "logits": (len(self.priors), LABELS)}

    @property
    def priors(self) -> Floats:
        return _priors(self.input_size, self.box_size)

    @property
    def prior_corners(self) -> Floats:
        return to_corners(self.priors[:, :2], self.priors[:, 2:])

    def encode(self, keypoints: Keypoints) -> list[NDArray[Any]]:
        """Locations `[N, 4]` and labels `[N]`."""
        xy, classes = frame_keypoints(keypoints)
        owners = self._match(xy)
        matched = np.flatnonzero(owners >= 0)
        centres, sizes = np.hsplit(self.priors[matched], 2)
        locations = np.zeros((len(owners), 4), dtype=np.float32)
        labels = np.full(len(owners), self.background_id, dtype=np.int64)
        moves = np.hstack([(xy[owners[matched]] - centres) / sizes, np.log(self.box_size / sizes)])
        locations[matched], labels[matched] = moves / VARIANCES, self.class_labels[classes[owners[matched]]]
        return [locations, labels]

    def _match(self, xy: Floats) -> Ints:
        """Each prior's keypoint, or -1. Every keypoint gets a prior, however little they overlap."""
        if not len(xy):
            return np.full(len(self.priors), -1)
        overlaps = pairwise_iou(to_corners(xy, self.box_size), self.prior_corners)
        owners = np.where(overlaps.max(axis=0) >= self.match_iou, overlaps.argmax(axis=0), -1)
        finest = self.priors[: (self.input_size // min(_SCALES)) ** 2]
        distances = np.hypot(xy[:, :1] - finest[:, 0], xy[:, 1:] - finest[:, 1])
        for keypoint in np.argsort(distances.min(axis=1)):
            nearest = distances[keypoint].argmin()
            owners[nearest], distances[:, nearest] = keypoint, np.inf
        return owners

    def read_targets(self, targets: Sequence[NDArray[Any]]) -> Detections:
        """Gives a keypoint once for each prior that it matched."""
        locations, labels = targets
        matched = np.flatnonzero(labels != self.background_id)
        classes = np.searchsorted(self.class_labels, labels[matched])
        return Boxes.of(self._boxes(locations, matched), np.ones(len(matched)), classes)

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """From locations `[N, 4]` and logits `[N, 6]`. A prior counts once for each class that passes."""
        locations, logits = maps
        # A class is no likelier than it would be against the background alone.
        best = np.maximum.reduce([logits[:, label] for label in self.class_labels])
        candidates = np.flatnonzero(best - logits[:, self.background_id] >= logit_below(least_confidence))
        chosen = logits[candidates].astype(float)
        odds = np.exp(chosen - chosen.max(axis=1, keepdims=True))
        chances = odds[:, self.class_labels] / odds.sum(axis=1, keepdims=True)
        which, classes = np.nonzero(chances > least_confidence)
        return Boxes.of(self._boxes(locations, candidates[which]), chances[which, classes], classes)

    def _boxes(self, locations: Floats, indices: Ints) -> Floats:
        priors, moves = self.priors[indices], locations[indices] * VARIANCES
        centres, sizes = priors[:, :2], priors[:, 2:]
        return to_corners(
            centres + moves[:, :2] * sizes, sizes * np.exp(np.minimum(moves[:, 2:], LARGEST_LOG_SIZE))
        )
