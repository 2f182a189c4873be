"""From a net's detections to one board and its darts."""

from dataclasses import dataclass

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import CALIBRATION_CLASSES, DART, Detections, suppress
from dartlit.domain.homography import check_calibration
from dartlit.errors import NotABoardError

# NMS is quadratic, and a barely trained net can pass every cell.
_MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Sighting:
    """What a model saw, in fractions of the image. `calibration` is None where it found no board."""

    calibration: Floats | None
    tips: Floats
    confidences: Floats


@dataclass(frozen=True)
class Selection:
    """The thresholds that travel with a model."""

    dart_confidence: float = 0.3
    # Lower than for darts: a board has exactly one of each point, and only the best is kept.
    calibration_confidence: float = 0.05
    nms_iou: float = 0.3
    nms_per_class: bool = True
    max_darts: int = 3

    def __post_init__(self) -> None:
        for name in ("dart_confidence", "calibration_confidence", "nms_iou"):
            if not 0 < getattr(self, name) < 1:
                raise ValueError(f"{name} must lie between 0 and 1, got {getattr(self, name)}")
        if self.max_darts < 1:
            raise ValueError(f"max_darts must be at least 1, got {self.max_darts}")

    @property
    def least_confidence(self) -> float:
        return min(self.dart_confidence, self.calibration_confidence)

    def select(self, detections: Detections) -> Sighting:
        needed = np.where(detections.classes == DART, self.dart_confidence, self.calibration_confidence)
        candidates = detections[detections.confidences >= needed].most_confident_first()
        kept = suppress(candidates[:_MOST_CANDIDATES], self.nms_iou, self.nms_per_class)
        darts = kept[kept.classes == DART][: self.max_darts]
        return Sighting(_best_calibration(kept), darts.centres.astype(float), darts.confidences.astype(float))


def _best_calibration(ranked: Detections) -> Floats | None:
    classes = ranked.classes.tolist()
    if not set(CALIBRATION_CLASSES) <= set(classes):
        return None
    points = ranked.centres[[classes.index(wanted) for wanted in CALIBRATION_CLASSES]].astype(float)
    try:
        check_calibration(points)
    except NotABoardError:
        return None
    return points
