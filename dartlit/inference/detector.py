"""The one way from pixels to a board and its darts, in validation and in every command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import Detections
from dartlit.domain.selection import Prediction
from dartlit.errors import DartlitError
from dartlit.inference.backends import open_backend
from dartlit.inference.backends.checks import checked_run
from dartlit.models.boxes import Boxes
from dartlit.models.coder import RunNet
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest
from dartlit.models.registry import OwnFamilies, family_of
from dartlit.models.starter import model_path


class Detector:
    """Images are crops at the input size."""

    def __init__(self, manifest: Manifest, family: Family, run: RunNet) -> None:
        self.manifest, self.family, self.run = manifest, family, run
        self.coder = family.coder(manifest.input.size)

    @classmethod
    def load(
        cls, path: Path, threads: int | None = None, own: OwnFamilies = (), device: str | None = None
    ) -> Self:
        try:
            backend = open_backend(model_path(path), threads, own, device)
        except ModuleNotFoundError as error:
            raise DartlitError(f"{path} needs the package {error.name}, which is not installed") from error
        family = family_of(backend.manifest, path, own)
        return cls(backend.manifest, family, checked_run(backend, family, path))

    def predict(self, image: Pixels, maps: Sequence[Floats] | None = None) -> Prediction:
        """`maps` are the image's, where a batch has been through the net already."""
        return self.select(self.detect(image, maps))

    def detect(self, image: Pixels, maps: Sequence[Floats] | None = None) -> Detections:
        """Before NMS, and with the test-time augmentation of a family that has any."""
        maps = self.run(image) if maps is None else maps
        detections = self.decode(maps)
        if self.select(detections).calibration is None:
            return detections
        return self.coder.refine(detections, image, maps, self.manifest.selection, self.run)

    def decode(self, maps: Sequence[Floats]) -> Detections:
        if self.manifest.output == "rows":
            return Boxes.from_ncnn_rows(maps[0])
        return self.coder.decode(maps, self.manifest.selection.least_confidence)

    def select(self, detections: Detections) -> Prediction:
        return self.manifest.selection.select(detections, self.coder.overlaps)
