"""Which text file of a YOLO set belongs to which image. Names match in any case, as they do on Windows."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from dartlit.data.labels.label_file import read_label_file, read_lines
from dartlit.data.labels.marks import MarkedSet, forward_slashes
from dartlit.data.labels.rows import BadRow, split_named
from dartlit.errors import DartlitError
from dartlit.media.files import is_photo, list_folder

NAME_FILES = ("classes.txt", "obj.names", "_darknet.labels", "labels.txt")
# Nothing, or a class and a coordinate. NULs are allowed for, so that a label in UTF-16 gets its message.
_LABEL_START = re.compile(rb"\W*($|\d[\d.\0]*[\s,;][\s\0]*-?[\d.])")

# Each image, which may not exist, and its label file.
Pairs = dict[Path, Path | None]


class YoloFiles:
    def __init__(self, found: MarkedSet) -> None:
        self._found = found  # is told what could not be read
        self._names: dict[Path, dict[str, list[str]]] = {}
        self._texts: set[Path] = set()
        self._listed: set[Path] = set()

    def spelled(self, path: Path) -> Path:
        """As it is on disk, as far as it exists."""
        if os.path.lexists(path) or path == path.parent:
            return path
        parent = self.spelled(path.parent)
        return next(self._named(parent, path.name), parent / path.name)

    def twin_of(self, folder: Path, name: str = "images", other: str = "labels") -> Path:
        """With the last folder called `name` swapped for `other`."""
        parts = list(folder.parts)
        if places := [index for index, part in enumerate(parts) if part.casefold() == name]:
            parts[places[-1]] = other
        return self.spelled(Path(*parts))

    def in_folder(self, folder: Path) -> Pairs:
        files = [
            file for place in dict.fromkeys([folder, self.twin_of(folder)]) for file in self._walk(place)
        ]
        candidates = {image: self._labels_of(image) for image in files if is_photo(image)}
        pairs = {image: next(iter(labels), None) for image, labels in candidates.items()}
        claimed = {label for labels in candidates.values() for label in labels}
        orphans = [file for file in files if file not in claimed and _is_label(file)]
        self._texts.update(orphans)
        # In a layout of the user's own, a name that only one image and one label have still pairs them.
        bare = {image.stem.casefold(): image for image, label in pairs.items() if not label}
        uses = Counter(file.stem.casefold() for file in [*pairs, *orphans])
        listed = self._listed_names(folder) if orphans else {}
        for label in orphans:
            stem = label.stem.casefold()
            name = label.stem if is_photo(Path(label.stem)) else listed.get(stem, f"{label.stem}.jpg")
            absent = self.twin_of(label.parent, "labels", "images") / name
            image = bare[stem] if stem in bare and uses[stem] == 2 else absent
            pairs[image] = pairs.get(image) or label
        return pairs

    def in_list(self, file: Path, roots: Sequence[Path]) -> Pairs:
        pairs: Pairs = {}
        for line in filter(None, (forward_slashes(line.strip()) for line in read_lines(file))):
            # CVAT starts with a data/ that it does not write, and another machine's paths start elsewhere.
            parts = Path(line).parts
            places = (root.joinpath(*parts[start:]) for start in range(len(parts)) for root in roots)
            for image in map(self.spelled, places):
                if (labels := self._labels_of(image)) or os.path.isfile(image):  # noqa: PTH113
                    pairs[image] = next(iter(labels), None)
                    break
            else:
                self._found.bad.append(
                    BadRow(line, None, f"{file} lists it, and it has no image or label file")
                )
        for folder in {label.parent for label in pairs.values() if label}:
            self._texts.update(folder / name for names in self._names_in(folder).values() for name in names)
        return pairs

    def count_unused(self, used: set[Path]) -> int:
        return sum(map(_is_label, self._texts - used))

    def _walk(self, folder: Path) -> list[Path]:
        if not os.path.lexists(folder):
            return []
        listing = list_folder(folder)
        if folder not in self._listed:
            self._found.account_for(listing)
        self._listed.add(folder)
        return listing.files

    def _labels_of(self, image: Path) -> list[Path]:
        """The likeliest first."""
        folders = (self.twin_of(image.parent), image.parent, *self._named(image.parent, "labels"))
        names = (f"{image.stem}.txt", f"{image.name}.txt")
        labels = [label for folder in folders for name in names for label in self._named(folder, name)]
        self._texts.update(labels)
        return labels

    def _named(self, folder: Path, name: str) -> Iterator[Path]:
        spellings = self._names_in(folder).get(name.casefold(), [])
        return (folder / spelling for spelling in ([name] if name in spellings else spellings))

    def _names_in(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._names:
            self._names[folder] = defaultdict(list)
            try:
                for name in sorted(os.listdir(folder)):  # noqa: PTH208
                    self._names[folder][name.casefold()].append(name)
            except PermissionError as error:
                # Taken for empty, it would turn its images into images with no board.
                if any(part.casefold() == "labels" for part in folder.parts):
                    raise DartlitError(f"cannot read {folder}: {error.strerror}") from error
            except (OSError, ValueError):
                pass  # It is not there.
        return self._names[folder]

    def _listed_names(self, folder: Path) -> dict[str, str]:
        """CVAT's lists, such as train.txt, know the suffixes of images that were not exported."""
        lists = [folder / name for names in self._names_in(folder).values() for name in names]
        lines = [line for file in lists if _is_list(file) for line in read_lines(file)]
        images = filter(is_photo, (Path(forward_slashes(line.strip())) for line in lines))
        return {image.stem.casefold(): image.name for image in images}


def _is_list(file: Path) -> bool:
    return file.suffix.lower() == ".txt" and split_named(file.stem) is not None


def _is_label(file: Path) -> bool:
    """Of a file that no image has claimed."""
    if (
        file.suffix.lower() != ".txt"
        or file.name.lower() in NAME_FILES
        or _is_list(file)
        or file.name[0] == "."
    ):
        return False
    if file.stem.lower().startswith("readme"):
        return False
    return "labels" in map(str.casefold, file.parts[-3:]) or bool(_LABEL_START.match(read_label_file(file)))
