"""YOLO's grid: keypoints are small boxes, each in one anchor of the cell that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dartlit.domain.arrays import Floats, Ints
from dartlit.domain.detections import CLASSES, Detections, Keypoints

ANCHORS = 3
# A map's channel is anchor × VALUES + one of these.
OFFSET, SIZE, OBJECTNESS, CLASS = slice(0, 2), slice(2, 4), 4, slice(5, 5 + CLASSES)
VALUES = CLASS.stop

# A point this far outside the frame is clamped in. One further out gives no target.
_CLAMP_REACH = 0.01
# Keeps exp() finite on the output of a diverging net.
LARGEST_LOG_SIZE = 10.0


def frame_keypoints(keypoints: Keypoints, edge_margin: float) -> Keypoints:
    """The keypoints that get a target, inside the frame. `edge_margin` drops those near its edge too."""
    low = edge_margin or -_CLAMP_REACH
    inside = ((keypoints.xy >= low) & (keypoints.xy <= 1 - low)).all(axis=1)
    return Keypoints(np.clip(keypoints.xy[inside], 0, 1 - 1e-6), keypoints.classes[inside])


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def _to_detections(centres: Floats, sizes: Floats, confidences: Floats, classes: Ints) -> Detections:
    return Detections(np.hstack([centres - sizes / 2, centres + sizes / 2]), confidences, classes)


@dataclass(frozen=True)
class GridCoder:
    input_size: int
    strides: tuple[int, ...] = (16,)
    box_size: float = 0.025
    edge_margin: float = 0.0

    @property
    def anchor_cells(self) -> float:
        """The side of every anchor, in cells. All heads share it, as ncnn's layer requires."""
        return self.box_size * self.input_size / min(self.strides)

    def encode(self, keypoints: Keypoints) -> list[Floats]:
        """One target `[30, G, G]` a head."""
        framed = frame_keypoints(keypoints, self.edge_margin)
        return [self._encode_head(framed, self.input_size // stride) for stride in self.strides]

    def _encode_head(self, keypoints: Keypoints, grid: int) -> Floats:
        target = np.zeros((ANCHORS, VALUES, grid, grid), dtype=np.float32)
        for position, kind in zip(keypoints.xy * grid, keypoints.classes, strict=True):
            column, row = cell = position.astype(int)
            preferred = (np.arange(ANCHORS) + kind) % ANCHORS
            free = preferred[target[preferred, OBJECTNESS, row, column] == 0]
            if free.size:
                slot = target[free[0], :, row, column]
                slot[OFFSET], slot[SIZE] = position - cell, self.box_size
                slot[OBJECTNESS] = slot[CLASS][kind] = 1
        return target.reshape(ANCHORS * VALUES, grid, grid)

    def read_targets(self, targets: Sequence[Floats]) -> Detections:
        """The inverse of `encode`, from the finest head."""
        grid = targets[0].shape[-1]
        slots = targets[0].reshape(ANCHORS, VALUES, grid, grid)
        anchor, row, column = np.nonzero(slots[:, OBJECTNESS])
        values = slots[anchor, :, row, column]
        centres = (np.stack([column, row], axis=1) + values[:, OFFSET]) / grid
        return _to_detections(
            centres, values[:, SIZE], values[:, OBJECTNESS], values[:, CLASS].argmax(axis=1)
        )

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """Pools one image's raw maps `[30, G, G]`, before NMS."""
        pooled = Detections.pool([self._decode_head(head, least_confidence) for head in maps])
        return pooled[pooled.confidences >= least_confidence]

    def _decode_head(self, head: Floats, least_confidence: float) -> Detections:
        grid = head.shape[-1]
        slots = head.reshape(ANCHORS, VALUES, grid, grid)
        # Confidence never exceeds objectness, so nearly every slot is settled by one comparison.
        least_logit = np.log(least_confidence / (1 - least_confidence)) - 1e-4
        anchor, row, column = np.nonzero(slots[:, OBJECTNESS] >= least_logit)
        values = slots[anchor, :, row, column].astype(float)
        centres = (np.stack([column, row], axis=1) + _sigmoid(values[:, OFFSET])) / grid
        sizes = np.exp(np.minimum(values[:, SIZE], LARGEST_LOG_SIZE)) * self.anchor_cells / grid
        logits = values[:, CLASS]
        largest_softmax = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
        confidences = _sigmoid(values[:, OBJECTNESS]) * largest_softmax
        return _to_detections(centres, sizes, confidences, logits.argmax(axis=1))
