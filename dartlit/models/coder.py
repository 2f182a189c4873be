"""From keypoints to a family's targets, and from its net's raw maps back to points."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import Detections, Keypoints
from dartlit.domain.selection import Selection

# From one image at the input size to its raw maps.
RunNet: TypeAlias = Callable[[Pixels], Sequence[Floats]]

# Of the names of the maps that hold only the darts which the picture before lacks.
NEW_PREFIX = "new_"
# A point this far outside the frame is clamped in. One further out gives no target.
_CLAMP_REACH = 0.01


@dataclass(frozen=True)
class Coder(ABC):
    """Each method works on one image, in NumPy. `box_size` is a point's extent, as a share of the input."""

    input_size: int
    box_size: float = 0.025

    @property
    @abstractmethod
    def outputs(self) -> dict[str, tuple[int, ...]]:
        """The name and the shape of each of the net's maps, in order."""

    @property
    def pair_outputs(self) -> dict[str, tuple[int, ...]]:
        """The maps that follow those, where a net is given the picture before."""
        return {NEW_PREFIX + name: shape for name, shape in self.outputs.items()}

    def outputs_for(self, pair: bool) -> dict[str, tuple[int, ...]]:
        return self.outputs | self.pair_outputs if pair else self.outputs

    @abstractmethod
    def encode(self, keypoints: Keypoints) -> list[NDArray[Any]]:
        """The targets that the family's loss takes."""

    @abstractmethod
    def read_targets(self, targets: Sequence[NDArray[Any]]) -> Detections:
        """The inverse of `encode`."""

    @abstractmethod
    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """A net's raw maps to detections, before NMS."""

    def decode_changes(self, maps: Sequence[Floats]) -> tuple[Detections, Floats] | None:
        """From a pair's further maps: where darts went, and a map of the chance that the board is covered."""
        return None

    def for_patches(self, side: int) -> Self:
        """The coder of a patch with this side, in which a point's extent is as many pixels."""
        return replace(self, input_size=side, box_size=self.box_size * self.input_size / side)

    def refine(
        self, detections: Detections, image: Pixels, maps: Sequence[Floats], selection: Selection, run: RunNet
    ) -> Detections:
        """The place for test-time augmentation. `detections` and `maps` are those of `image`."""
        return detections

    def overlaps(self, detections: Detections) -> Floats:
        """For NMS: the IoU that two points would have as squares of `box_size`."""
        apart = np.abs(detections.xy[:, None] - detections.xy) / self.box_size
        shared = (1 - apart).clip(0).prod(axis=2)
        return np.asarray(shared / (2 - shared))

    def corners(self, detections: Detections) -> Floats:
        """`[N, 4]`, as x0, y0, x1, y1, for the programs that want boxes."""
        return to_corners(detections.xy, self.box_size)


def frame_keypoints(keypoints: Keypoints, edge_margin: float = 0.0) -> Keypoints:
    """The keypoints that get a target, inside the frame. `edge_margin` drops those near its edge too."""
    low = edge_margin or -_CLAMP_REACH
    inside = ((keypoints.xy >= low) & (keypoints.xy <= 1 - low)).all(axis=1)
    return Keypoints(np.clip(keypoints.xy[inside], 0, 1 - 1e-6), keypoints.classes[inside])


def to_corners(centres: Floats, sizes: Floats | float) -> Floats:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=1)


def logit_below(confidence: float) -> float:
    """For a cheap first cut of a map, which rounding must not make stricter than the exact one."""
    return math.log(confidence / (1 - confidence)) - 1e-4
