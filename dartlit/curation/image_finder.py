"""The file that another tool's name for an image stands for."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from dartlit.data.labels.marks import MarkedImage
from dartlit.data.labels.rows import split_named
from dartlit.media.files import is_photo, media_in

# Label Studio puts eight hex digits before the name of an upload, and again before that of an export.
_UPLOAD_PREFIX = re.compile("^[0-9a-f]{8}(-|__)")
_TOOLS_FOLDER = re.compile(r"images|data|upload|default|obj_\w+_data", re.IGNORECASE)


class ImageFinder:
    """`folder` is where the user says that the images are."""

    def __init__(self, images: Sequence[MarkedImage], folder: Path | None) -> None:
        self._folder = folder
        self._uses = Counter(_stem(PurePosixPath(image.path).name) for image in images)
        self._photos: dict[Path, dict[str, list[Path]]] = {}

    def find(self, image: MarkedImage) -> Path | None:
        """Raises a `ValueError` where several files fit as well as each other."""
        for files in self._candidates(image):
            if len(files) > 1:
                raise ValueError(f"its image may be any of {', '.join(map(str, files[:4]))}")
            if files:
                return files[0]
        return None

    def _candidates(self, image: MarkedImage) -> Iterator[list[Path]]:
        """From the surest match to the loosest."""
        *folders, name = parts = PurePosixPath(image.path).parts or ("",)
        places = image.places
        if self._folder:
            tails = [self._folder.joinpath(*parts[start:]) for start in range(len(parts))]
            places = [*tails, self._folder / _UPLOAD_PREFIX.sub("", name), *places]
        yield from ([place] for place in places if os.path.isfile(place))  # noqa: PTH113
        # CVAT names frames without a suffix, and a YOLO label does not know its image's.
        yield from (self._photos_in(place.parent).get(_stem(place.name), []) for place in places)
        # Only a name that has lost its folders may lie anywhere: monday/1.jpg is not tuesday/1.jpg.
        is_bare = all(split_named(folder) or _TOOLS_FOLDER.fullmatch(folder) for folder in folders)
        if self._folder and is_bare and self._uses[_stem(name)] == 1:
            for original in _before_upload(name):
                files = self._as_uploaded.get(_upload_stem(original), [])
                yield [file for file in files if file.name == original] or files

    def _photos_in(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._photos:
            try:
                files = [file for file in sorted(folder.iterdir()) if is_photo(file) and file.is_file()]
            except (OSError, ValueError):
                files = []
            self._photos[folder] = _by(_stem, files)
        return self._photos[folder]

    @cached_property
    def _as_uploaded(self) -> dict[str, list[Path]]:
        return _by(_upload_stem, filter(is_photo, media_in(self._folder) if self._folder else []))


def _by(key: Callable[[str], str], files: Iterable[Path]) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file.name)].append(file)
    return groups


def _stem(name: str) -> str:
    """macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", Path(name).stem if is_photo(Path(name)) else name).casefold()


def _upload_stem(name: str) -> str:
    """What Django, and so Label Studio, keeps of a name."""
    return re.sub(r"[^-\w.]", "", _stem(name).lstrip().replace(" ", "_"))


def _before_upload(name: str) -> Iterator[str]:
    yield name
    yield (name := unquote(name))
    while _UPLOAD_PREFIX.match(name):
        yield (name := _UPLOAD_PREFIX.sub("", name))
