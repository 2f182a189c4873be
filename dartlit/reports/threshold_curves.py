"""What a model gives at each confidence threshold, and how far its confidences can be trusted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.metrics import summarise
from dartlit.inference.detector import Detector
from dartlit.reports.results import Result, evaluate, judge_row
from dartlit.reports.text import aligned, cell

_THRESHOLDS = [step / 20 for step in range(1, 20)]
_BINS = 10


class AtThreshold(TypedDict):
    dart_confidence: float
    pcs: float
    darts_right: float | None
    tip_precision: float | None
    tip_recall: float | None


class ConfidenceBin(TypedDict):
    confidence: float  # the mean of its darts
    darts: int
    right: float  # the percentage that are a labelled dart, in its segment


class Curves(TypedDict):
    thresholds: list[AtThreshold]
    reliability: list[ConfidenceBin]


def trace_curves(
    model: Detector, rows: Sequence[Row], images: Images, uncropped: bool = False, pairs: bool = False
) -> Curves:
    """One pass at the lowest threshold holds the darts of every higher one."""
    lowest = max(_THRESHOLDS[0], model.lowest_confidence)
    eager = model.with_selection(replace(model.manifest.selection, dart_confidence=lowest))
    results = evaluate(eager, rows, images, uncropped, pairs)
    thresholds = [_at(threshold, results) for threshold in _THRESHOLDS if threshold >= lowest]
    return Curves(thresholds=thresholds, reliability=_reliability(results))


def _at(threshold: float, results: Sequence[Result]) -> AtThreshold:
    outcomes = []
    for row, outcome in results:
        seen = outcome.prediction
        if not (kept := seen.confidences >= threshold).all():
            seen = replace(seen, tips=seen.tips[kept], confidences=seen.confidences[kept])
            outcome = judge_row(seen, row, seen.board).outcome
        outcomes.append(outcome)
    metrics = summarise(outcomes)
    return AtThreshold(
        dart_confidence=threshold,
        pcs=metrics["pcs"],
        darts_right=metrics["darts_right"],
        tip_precision=metrics["tip_precision"],
        tip_recall=metrics["tip_recall"],
    )


def _reliability(results: Sequence[Result]) -> list[ConfidenceBin]:
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(_BINS)]
    for _, outcome in results:
        if outcome.board_found:
            right = {j for i, j in outcome.matches if outcome.labelled[i] == outcome.predicted[j]}
            for dart, confidence in enumerate(outcome.prediction.confidences.tolist()):
                bins[min(int(confidence * _BINS), _BINS - 1)].append((confidence, dart in right))
    return [
        ConfidenceBin(
            confidence=sum(confidence for confidence, _ in darts) / len(darts),
            darts=len(darts),
            right=100 * sum(is_right for _, is_right in darts) / len(darts),
        )
        for darts in bins
        if darts
    ]


def threshold_cells(curves: Curves) -> list[list[str]]:
    cells = [["dart confidence", "PCS", "darts", "precision", "recall"]]
    for point in curves["thresholds"]:
        shares = point["pcs"], point["darts_right"], point["tip_precision"], point["tip_recall"]
        cells.append([f"{point['dart_confidence']:.2f}", *(cell(share, ".1f") for share in shares)])
    return cells


def describe_curves(curves: Curves) -> str:
    bins = [
        [f"{part['confidence']:.2f}", str(part["darts"]), f"{part['right']:.1f}"]
        for part in curves["reliability"]
    ]
    return "\n".join(
        [*aligned(threshold_cells(curves)), "", *aligned([["confidence", "darts", "right"], *bins])]
    )
