"""`data=deepdarts_d1` and `data=deepdarts_d2`: the benchmark, where its users keep it."""

from dataclasses import dataclass, replace

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow, Row
from dartlit.errors import DartlitError

# Where images are looked for, and whether they are originals there.
_PLACES = {"800": False, "cropped_images/800": False, ".": None, "images": True}
_HOW_TO_GET_IT = """\
  1. Download the photos from IEEE DataPort ("DeepDarts Dataset"). Put the crops in {root}/800 or
     {root}/cropped_images/800, or the originals in {root}/images.
  2. Take labels.pkl from github.com/wmcnally/deep-darts, and write it as {root}/labels.json:
     dartlit convert labels.pkl --output {root}/labels.json
Or name other places with data.root=DIR and data.images=DIR."""


@dataclass(frozen=True)
class DeepDartsSet(PhotoSet):
    folder_prefix: str = "d1_"

    def _read_rows(self) -> tuple[list[Row], list[BadRow]]:
        if not self.labels.exists():
            raise self._missing(f"{self.labels} does not exist")
        rows, bad = read_labels(self.labels)
        # `convert --images` writes the way to each folder before its name.
        rows = [replace(row, folder=row.folder.rpartition("/")[2]) for row in rows]
        ours = [row for row in rows if row.folder.startswith(self.folder_prefix)]
        return ours, [row for row in bad if row.path is None or self.folder_prefix in row.path]

    def _image_folder(self) -> ImageFolder:
        if self.images:
            return ImageFolder(self.images, self.crop, frames=False)
        for place in ("images", ".") if self.crop else _PLACES:
            if any((self.root / place).glob(f"{self.folder_prefix}*")):
                crop = self.crop if _PLACES[place] is None else _PLACES[place]
                return ImageFolder(self.root / place, crop, frames=False)
        raise self._missing(f"{self.root} holds no {self.folder_prefix}* image folders")

    def _missing(self, cause: str) -> DartlitError:
        steps = _HOW_TO_GET_IT.format(root=self.root)
        return DartlitError(f"the DeepDarts data set is missing: {cause}.\n{steps}")
