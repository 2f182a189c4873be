"""Runs an export in its real runtime beside its source, and refuses it if they differ."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.comparison import sign_flip_p
from dartlit.domain.scoring import score_darts
from dartlit.domain.selection import Prediction
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.media.encode import encode_image
from dartlit.media.read import read_image
from dartlit.media.resize import stretch
from dartlit.reports.results import Result, visits_in

# Float runtimes agree a hundred times more closely than these.
_MOST_SHIFT_PX, _MOST_MAP_ERROR = 0.05, 0.01
_MOST_INT8_SHIFT_PX = 2.0
_ROUNDING_LEVELS = 1e-3

logger = logging.getLogger(__name__)


class Agreement(NamedTuple):
    images: int
    boards: int  # that the source found
    same_totals: int
    # For each image, input pixels between the points that differ most. Infinite where one has no partner.
    shifts_px: list[float]
    map_error: float

    def __str__(self) -> str:
        return (
            f"{self.same_totals} of {self.images} totals are the same ({self.boards} images show a board), "
            f"and points moved by {median(self.shifts_px):.2g} px in the median image"
        )


def _points(prediction: Prediction) -> list[Floats]:
    calibration = np.empty((0, 2)) if prediction.calibration is None else prediction.calibration
    return [prediction.tips, *np.split(calibration, 4)]


def _shift(first: Prediction, second: Prediction) -> float:
    shifts = [0.0]
    for ours, theirs in zip(_points(first), _points(second), strict=True):
        if len(ours) != len(theirs):
            return np.inf
        if len(ours):
            distances = np.linalg.norm(ours[:, None] - theirs, axis=2)
            shifts += [distances.min(axis=0).max(), distances.min(axis=1).max()]
    return float(max(shifts))


def _total(seen: Prediction, board: Board) -> int | None:
    if seen.calibration is None:
        return None
    return sum(score.value for score in score_darts(seen.calibration, seen.tips, board))


def measure_agreement(source: Detector, export: Detector, images: Iterable[Pixels]) -> Agreement:
    manifest, count = export.manifest, len(export.coder.outputs)
    boards, same_totals, shifts, map_errors = 0, 0, [], [0.0]
    for image in images:
        expected_maps, maps = source.run(image), export.run(image)
        if manifest.output == "maps":
            map_errors += [np.abs(a - b).max() for a, b in zip(expected_maps, maps, strict=True)]
        # The export selects for both, since ncnn's detection layer has its own kind of NMS.
        predictions = [
            export.select(model.decode(heads[count : 2 * count] if image.shape[2] > 3 else heads))
            for model, heads in ((source, expected_maps), (export, maps))
        ]
        expected, total = (_total(seen, manifest.board) for seen in predictions)
        boards += expected is not None
        same_totals += expected == total
        shifts.append(_shift(*predictions) * manifest.input.size)
    return Agreement(len(shifts), boards, same_totals, shifts, float(np.max(map_errors)))


def check_float_net(
    source: Detector, export: Detector, images: Sequence[Pixels], least_percent: float | None
) -> Agreement:
    """Where a quantised input loses levels, the graph must be exact on what is left of each image."""
    levels = export.manifest.input.restored_levels()
    lost = np.abs(levels - np.arange(256)[:, None]).max()
    if lost < _ROUNDING_LEVELS:
        agreement = measure_agreement(source, export, images)
        _require_same(agreement)
        return agreement
    logger.info("This scale and zero point move a pixel by up to %.1f of its 255 levels", lost)
    table = levels.astype(np.float32)
    restored = Detector(source.manifest, source.family, lambda image: source.run(_looked_up(image, table)))
    _require_same(measure_agreement(restored, export, images))
    agreement = measure_agreement(source, export, images)
    require_near(
        source, agreement, images, least_percent, "Choose a --scale and --zero-point that span the values"
    )
    return agreement


def _looked_up(image: Pixels, table: Pixels) -> Pixels:
    return np.asarray(table[image, np.arange(image.shape[2]) % 3])


def _require_same(agreement: Agreement) -> None:
    close = max(agreement.shifts_px) <= _MOST_SHIFT_PX and agreement.map_error <= _MOST_MAP_ERROR
    if agreement.same_totals < agreement.images or not close:
        raise DartlitError(
            f"the export differs from its source, so it was not written: {agreement}, at most by "
            f"{max(agreement.shifts_px):.2g} px, and raw outputs by {agreement.map_error:.2g}"
        )


def require_near(
    source: Detector, agreement: Agreement, images: Sequence[Pixels], least_percent: float | None, remedy: str
) -> None:
    """For quantising, which moves every point a little, and so the odd dart across a wire.

    With no `least_percent`, it may change about as many totals as saving the photos again does.
    """
    if least_percent is None:
        resaving = Detector(source.manifest, source.family, lambda image: source.run(_resaved(image)))
        by_chance = len(images) - measure_agreement(source, resaving, images).same_totals
        most_changed = by_chance + max(1, math.sqrt(by_chance))
        bar = f"Cutting and saving the photos again changes {by_chance} totals. "
    else:
        most_changed, bar = (1 - least_percent / 100) * agreement.images, ""
    moved = [shift for shift in agreement.shifts_px if np.isfinite(shift)]
    is_moved = least_percent != 0 and moved and median(moved) > _MOST_INT8_SHIFT_PX
    if agreement.images - agreement.same_totals > most_changed or is_moved:
        raise DartlitError(
            f"the quantised model differs too much from its source, so it was not written: {agreement}. "
            f"{bar}{remedy}, or accept it with --least-agreement"
        )


def _resaved(image: Pixels) -> Pixels:
    """What may happen to any photo: two pixels are cut off, and it is saved as a JPEG."""
    pictures = (stretch(picture[2:, 2:], len(image)) for picture in np.dsplit(image, image.shape[2] // 3))
    return np.dstack([read_image(encode_image(picture, quality=90)).pixels for picture in pictures])


def require_as_accurate(source: Sequence[Result], quantised: Sequence[Result]) -> None:
    """By one-sided tests at 5%, of the totals and of the darts that are right."""
    pairs = [(before.outcome, after.outcome) for before, after in zip(source, quantised, strict=True)]
    gains = {
        "totals": [(after.score_error == 0) - (before.score_error == 0) for before, after in pairs],
        "darts": [(b.darts_judged - b.darts_right) - (a.darts_judged - a.darts_right) for b, a in pairs],
    }
    for name, gained in gains.items():
        if sum(gained) < 0 and sign_flip_p(gained, visits_in(source)) / 2 < 0.05:
            raise DartlitError(
                f"the quantised model gets {-sum(gained)} more {name} wrong than its source. That is beyond "
                "chance, so it was not written. Calibrate on more photos, or accept it with --least-agreement"
            )


def milliseconds_a_pass(models: Sequence[Detector], image: Pixels, rounds: int = 15) -> list[float]:
    """Medians. The models take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in models]
    for _ in range(rounds):
        for model, samples in zip(models, times, strict=True):
            start = time.perf_counter()
            model.run(image)
            samples.append(1000 * (time.perf_counter() - start))
    return [median(samples) for samples in times]
