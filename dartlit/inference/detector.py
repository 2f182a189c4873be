"""A model that is ready to run: from a crop at its input size to the points that its net finds."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeAlias

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE, Box
from dartlit.domain.homography import in_pixels, project
from dartlit.domain.orientation import turn_within
from dartlit.domain.selection import Prediction, Selection
from dartlit.errors import UsageError, not_installed
from dartlit.inference.backends import open_backend
from dartlit.inference.backends.checks import checked_run
from dartlit.models.boxes import Boxes
from dartlit.models.coder import RunNet
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest
from dartlit.models.registry import OwnFamilies, family_of

# A part of an image starts and ends on the coarsest stride. A logit this low says that nothing is there.
_PART_STEP, _NOTHING = 32, -20.0


# From the board that a pass has found, to whether its darts will be used. A rough pass needs no second look.
IsFinal: TypeAlias = Callable[[Floats], bool]


def always(calibration: Floats) -> bool:
    return True


def never(calibration: Floats) -> bool:
    return False


class Detector:
    def __init__(self, manifest: Manifest, family: Family, run: RunNet, any_size: bool = False) -> None:
        """`any_size` says that `run` also takes images smaller than the input."""
        self.manifest, self.family, self.run, self._any_size = manifest, family, run, any_size
        self.coder = family.coder(manifest.input.size)
        self.twenty_degrees: float | None = None
        # With None, the rings are measured in the picture. Training with other radii names a board too.
        self.board = None if manifest.board == STANDARD_BOARD else manifest.board

    @classmethod
    def load(
        cls, path: Path, threads: int | None = None, own: OwnFamilies = (), device: str | None = None
    ) -> Self:
        try:
            backend = open_backend(path, threads, own, device)
        except ModuleNotFoundError as error:
            raise not_installed(path, error) from error
        family = family_of(backend.manifest, path, own)
        return cls(backend.manifest, family, checked_run(backend, family, path), backend.any_size)

    def with_twenty(self, degrees: float | None) -> Self:
        """The same model, for a camera that has the 20 this way from the bull, clockwise from up."""
        if degrees is not None and not math.isfinite(degrees):
            raise UsageError(f"the direction of the 20 must be a number of degrees, got {degrees}")
        told = copy.copy(self)
        told.twenty_degrees = degrees
        return told

    def with_board(self, board: Board | None) -> Self:
        """The same model, for a board of these dimensions. None leaves it as it is."""
        told = copy.copy(self)
        told.board = board or self.board
        return told

    @property
    def lowest_confidence(self) -> float:
        """ncnn's detection layer has a threshold built in."""
        return self.manifest.selection.least_confidence if self.manifest.output == "rows" else 0.0

    def with_selection(self, selection: Selection) -> Self:
        """The same model, with other thresholds."""
        is_looser = selection.nms_iou > self.manifest.selection.nms_iou
        if self.lowest_confidence and (is_looser or selection.least_confidence < self.lowest_confidence):
            raise UsageError("this export's detection layer has dropped what these thresholds would keep")
        told = copy.copy(self)
        told.manifest = self.manifest.model_copy(update={"selection": selection})
        return told

    def detect_turned(self, image: Pixels, degrees: float, is_final: IsFinal = always) -> Detections:
        """Shows the net the image turned about the board's usual place, and turns the answer back."""
        back = turn_within(self.manifest.framing, degrees)
        warp = in_pixels(back, len(image))[:2]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        detections = self.detect(cv2.warpAffine(image, warp, image.shape[:2], flags=flags), None, is_final)
        return replace(detections, xy=project(back, detections.xy))

    def detect(
        self, image: Pixels, maps: Sequence[Floats] | None = None, is_final: IsFinal = always
    ) -> Detections:
        """Before NMS, and with the test-time augmentation of a family that has any."""
        maps = self.run(image) if maps is None else maps
        detections = self.decode(maps)
        calibration = self.select(detections).calibration
        if calibration is None or not is_final(calibration):
            return detections
        return self.coder.refine(detections, image, maps, self.manifest.selection, self.run_part)

    def detect_new(self, pair: Pixels, maps: Sequence[Floats]) -> Detections:
        """The darts that came, from all the maps of a pair, before NMS."""
        new = slice(len(self.coder.outputs), 2 * len(self.coder.outputs))
        return self.coder.refine(
            self.decode(maps[new]),
            pair,
            maps[new],
            self.manifest.selection,
            lambda part: self.run_part(part)[new],
        )

    def run_part(self, image: Pixels) -> Sequence[Floats]:
        """For heat maps, of an image up to the input size. A net that takes one size alone gets it padded."""
        (height, width), size = image.shape[:2], self.manifest.input.size
        if self._any_size or height == width == size:
            return self.run(image)
        maps = self.run(np.pad(image, [(0, size - height), (0, size - width), (0, 0)]))
        return [own[:, : own.shape[1] * height // size, : own.shape[2] * width // size] for own in maps]

    def run_pair(self, pair: Pixels, part: Box = WHOLE) -> Sequence[Floats]:
        """For heat maps. A net that takes any size sees only that part, and finds nothing elsewhere."""
        if part == WHOLE or not self._any_size:
            return self.run(pair)
        size, steps = len(pair), len(pair) // _PART_STEP
        left, top = _PART_STEP * np.floor(part.corner * steps).clip(0, steps - 1).astype(int)
        right, bottom = _PART_STEP * np.ceil((part.corner + part.size) * steps).clip(1, steps).astype(int)
        maps = [np.full(shape, _NOTHING, np.float32) for shape in self.coder.outputs_for(pair=True).values()]
        for whole, seen in zip(
            maps, self.run(np.ascontiguousarray(pair[top:bottom, left:right])), strict=True
        ):
            stride = size // whole.shape[-1]
            whole[:, top // stride : bottom // stride, left // stride : right // stride] = seen
        return maps

    def decode(self, maps: Sequence[Floats]) -> Detections:
        if self.manifest.output == "rows":
            return Boxes.from_ncnn_rows(maps[0])
        return self.coder.decode(maps, self.manifest.selection.least_confidence)

    def select(self, detections: Detections) -> Prediction:
        return self.manifest.selection.select(detections, self.coder.overlaps)
