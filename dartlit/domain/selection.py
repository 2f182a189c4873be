"""From a net's detections to one board and its darts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.detections import CALIBRATION_CLASSES, CLASSES, DART, Detections, Overlaps, suppress
from dartlit.domain.framing import Box
from dartlit.domain.homography import why_no_board
from dartlit.domain.projection import NO_DISTORTION, Lens, Projection
from dartlit.domain.warnings import WarningCode, why_unscorable


@dataclass(frozen=True)
class Prediction:
    """What a model saw, in fractions of the image. `calibration` is None where it found no board."""

    calibration: Floats | None
    tips: Floats
    confidences: Floats
    warnings: tuple[WarningCode, ...] = ()
    board: Board = STANDARD_BOARD
    lens: Lens = NO_DISTORTION

    @property
    def projection(self) -> Projection | None:
        return None if self.calibration is None else Projection(self.calibration, self.board, self.lens)

    @property
    def why_unscorable(self) -> str | None:
        return why_unscorable(self.warnings)

    def within(self, window: Box) -> Self:
        """With its points as fractions of `window`."""
        calibration = None if self.calibration is None else window.from_image(self.calibration)
        return replace(
            self, calibration=calibration, tips=window.from_image(self.tips), lens=self.lens.within(window)
        )

    def warned(self, code: WarningCode) -> Self:
        return replace(self, warnings=(*self.warnings, code))


@dataclass(frozen=True)
class Selection:
    """The thresholds that travel with a model."""

    dart_confidence: float = 0.45
    # Lower than for darts: a board has exactly one of each point, and only the best is kept.
    calibration_confidence: float = 0.1
    nms_iou: float = 0.3
    nms_per_class: bool = True
    nms_top_k: int = 100
    keep_top_k: int = 200
    max_darts: int = 3

    def __post_init__(self) -> None:
        for name in ("dart_confidence", "calibration_confidence", "nms_iou"):
            if not 0 < getattr(self, name) < 1:
                raise ValueError(f"{name} must lie between 0 and 1, got {getattr(self, name)}")
        for name in ("nms_top_k", "keep_top_k", "max_darts"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, got {getattr(self, name)}")

    @property
    def least_confidence(self) -> float:
        return min(self.dart_confidence, self.calibration_confidence)

    def keep(self, detections: Detections, overlaps: Overlaps) -> Detections:
        """The thresholds, the best `nms_top_k` of each class, NMS, and then the best `keep_top_k`."""
        needed = np.where(detections.classes == DART, self.dart_confidence, self.calibration_confidence)
        ranked = detections[detections.confidences >= needed].most_confident_first()
        if len(ranked) > self.nms_top_k:
            tops = [np.flatnonzero(ranked.classes == kind)[: self.nms_top_k] for kind in range(CLASSES)]
            ranked = ranked[np.sort(np.concatenate(tops))]
        return suppress(ranked, overlaps, self.nms_iou, self.nms_per_class)[: self.keep_top_k]

    def select(self, detections: Detections, overlaps: Overlaps) -> Prediction:
        kept = self.keep(detections, overlaps)
        darts = kept[kept.classes == DART]
        best = darts[: self.max_darts]
        seen = Prediction(_best_calibration(kept), best.xy.astype(float), best.confidences.astype(float))
        return seen.warned("more_darts") if len(darts) > self.max_darts else seen


def _best_calibration(ranked: Detections) -> Floats | None:
    classes = ranked.classes.tolist()
    if not set(CALIBRATION_CLASSES) <= set(classes):
        return None
    points = ranked.xy[[classes.index(wanted) for wanted in CALIBRATION_CLASSES]].astype(float)
    return None if why_no_board(points) else points
