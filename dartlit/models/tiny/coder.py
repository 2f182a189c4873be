"""YOLO's grid: keypoints are small boxes, each in one anchor of the cell that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import CLASSES, Detections, Keypoints
from dartlit.models.boxes import LARGEST_LOG_SIZE, BoxCoder, Boxes
from dartlit.models.coder import frame_keypoints, logit_below, to_corners

ANCHORS = 3
# A map's channel is anchor × VALUES + one of these.
OFFSET, SIZE, OBJECTNESS, CLASS = slice(0, 2), slice(2, 4), 4, slice(5, 5 + CLASSES)
VALUES = CLASS.stop


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@dataclass(frozen=True)
class GridCoder(BoxCoder):
    strides: tuple[int, ...] = (16,)
    edge_margin: float = 0.0

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        grids = {stride: self.input_size // stride for stride in self.strides}
        return {f"stride_{stride}": (ANCHORS * VALUES, grid, grid) for stride, grid in grids.items()}

    @property
    def anchor_cells(self) -> float:
        """The side of every anchor, in cells. All heads share it, as ncnn's layer requires."""
        return self.box_size * self.input_size / min(self.strides)

    def for_patches(self, side: int) -> Self:
        """A point beside a patch is not clamped into it."""
        return replace(super().for_patches(side), edge_margin=1e-9)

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
        return Detections(centres, values[:, OBJECTNESS], values[:, CLASS].argmax(axis=1))

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """Pools one image's raw maps `[30, G, G]`, before NMS."""
        pooled = Boxes.pool([self._decode_head(head, least_confidence) for head in maps])
        return pooled[pooled.confidences >= least_confidence]

    def _decode_head(self, head: Floats, least_confidence: float) -> Boxes:
        grid = head.shape[-1]
        slots = head.reshape(ANCHORS, VALUES, grid, grid)
        # Confidence never exceeds objectness, so nearly every slot is settled by one comparison.
        (likely,) = (slots[:, OBJECTNESS] >= logit_below(least_confidence)).ravel().nonzero()
        anchor, row, column = np.unravel_index(likely, (ANCHORS, grid, grid))
        values = slots[anchor, :, row, column].astype(float)
        chances = _sigmoid(values)
        centres = (np.array([column, row]).T + chances[:, OFFSET]) / grid
        sizes = np.exp(np.minimum(values[:, SIZE], LARGEST_LOG_SIZE)) * self.anchor_cells / grid
        logits = values[:, CLASS]
        largest_softmax = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
        confidences = chances[:, OBJECTNESS] * largest_softmax
        return Boxes.of(to_corners(centres, sizes), confidences, logits.argmax(axis=1))
