"""`data=deepdarts_d1` and `data=deepdarts_d2`: the benchmark, where its users keep it."""

from dataclasses import dataclass
from pathlib import Path

from dartlit.data.datasets.benchmark_layout import benchmark_images, benchmark_rows
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.datasets.stored_set import LABELS, StoredSet
from dartlit.data.labels.json_file import read_labels
from dartlit.errors import DartlitError, UsageError

_HOW_TO_GET_IT = """\
  1. Download the photos from IEEE DataPort ("DeepDarts Dataset"). Put the crops in {root}/800 or
     {root}/cropped_images/800, or the originals in {root}/images.
  2. Take labels.pkl from github.com/wmcnally/deep-darts, and run:
     dartlit convert labels.pkl --output {root}/labels.json
If it is elsewhere, set data.root."""


@dataclass(frozen=True)
class DeepDartsSet(PhotoSet):
    folder_prefix: str = "d1_"

    def _open_sets(self) -> list[StoredSet]:
        if not isinstance(self.root, Path):
            raise UsageError(
                "the benchmark has one data.root. To train on it among other sets, add data=photos"
            )
        labels, prefixes = self.root / LABELS, (self.folder_prefix,)
        if not labels.exists():
            raise self._missing(f"{labels} does not exist")
        images = benchmark_images(self.root, self.crop, prefixes)
        if self.images:
            images = ImageFolder(self.images, self.crop, frames=False)
        if not images:
            raise self._missing(f"{self.root} holds no {self.folder_prefix}* image folders")
        return [StoredSet(labels, *benchmark_rows(*read_labels(labels), prefixes), images)]

    def _missing(self, cause: str) -> DartlitError:
        return DartlitError(
            f"the DeepDarts benchmark is not here: {cause}.\n{_HOW_TO_GET_IT.format(root=self.root)}"
        )
