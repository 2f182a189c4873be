"""What the teacher says of one photo."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Detections
from dartlit.domain.framing import Box
from dartlit.domain.projection import Projection
from dartlit.inference.changes import is_near
from dartlit.inference.difference import SIDE

# A tip is taught from the first confidence. Between the two, its place teaches nothing.
SURE, UNSURE = 0.45, 0.12
# In pixels of a thumbnail: the gaps within one dart's outline, and the least that a dart covers.
_GAP, _DART_PIXELS = 9, 25
# As a share of the side: how far an outline may lie from its dart's tip.
_REACH = 0.05
_UNEXPLAINED_CERTAINTY = 0.1


@dataclass(frozen=True)
class Lesson:
    """Points are fractions of the photo."""

    projection: Projection
    window: Box
    candidates: Detections
    # Places where something stands before the board that no tip accounts for.
    unexplained: Floats
    most_darts: int
    # Whether it is known which sector is the 20. Training can do without.
    is_scorable: bool = True

    @property
    def tips(self) -> Floats:
        return self.candidates.xy[self._is_taught]

    @property
    def unsure(self) -> Floats:
        left = self.candidates[~self._is_taught]
        return np.vstack([left.xy[left.confidences >= UNSURE], self.unexplained])

    @property
    def certainty(self) -> float:
        """How far from the threshold the closest call was: 0 is a toss-up."""
        confidences = self.candidates.confidences
        margins = np.where(self._is_taught, (confidences - SURE) / (1 - SURE), 1 - confidences / SURE)
        return float(margins.clip(0).min(initial=_UNEXPLAINED_CERTAINTY if len(self.unexplained) else 1))

    def with_candidates(self, xy: Floats, confidences: Floats) -> Self:
        return replace(self, candidates=Detections.of_darts(xy, confidences).most_confident_first())

    @property
    def _is_taught(self) -> NDArray[np.bool_]:
        return (self.candidates.confidences >= SURE) & (np.arange(len(self.candidates)) < self.most_darts)


def unexplained_in(foreground: Floats, tips: Detections) -> Floats:
    """The parts of the foreground, of a dart's size or more, that touch no sure tip. Both are in a crop."""
    columns, rows = (foreground * SIDE).astype(int).T
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[rows, columns] = 1
    blobs = cv2.connectedComponents(cv2.dilate(mask, np.ones((_GAP, _GAP), np.uint8)))[1][rows, columns]
    sure, kept = tips.xy[tips.confidences >= SURE], np.zeros(len(blobs), bool)
    for blob in np.flatnonzero(np.bincount(blobs) >= _DART_PIXELS):
        if not any(is_near(tip, foreground[blobs == blob], _REACH) for tip in sure):
            kept |= blobs == blob
    # One in every three pixels is enough to mark the place.
    return np.asarray((np.unique((foreground[kept] * SIDE / 3).astype(int), axis=0) + 0.5) * 3 / SIDE)
