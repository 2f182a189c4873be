"""Which reader a file or a folder is for."""

import os
from collections.abc import Iterator
from pathlib import Path

from dartlit.data.labels.coco import read_coco
from dartlit.data.labels.cvat import read_cvat
from dartlit.data.labels.json_file import Entries, entries_of
from dartlit.data.labels.label_file import read_json
from dartlit.data.labels.label_studio import read_label_studio
from dartlit.data.labels.labelme import holds_labelme, is_labelme, read_labelme
from dartlit.data.labels.marks import MarkedSet
from dartlit.data.labels.pickle_file import read_pickle
from dartlit.data.labels.yolo import read_yolo
from dartlit.data.labels.yolo_files import NAME_FILES
from dartlit.errors import DartlitError
from dartlit.media.files import Listing, list_folder

# What stands for a folder: the files of the first line that matches any.
_IN_A_FOLDER = (
    ("data.yaml", "data.yml"),
    ("*.yaml", "*.yml"),
    ("_annotations.coco.json", "*/_annotations.coco.json", "annotations/*.json"),
    ("annotations.xml",),
    NAME_FILES[:-1],
    ("labels.json",),
    ("labels.pkl",),
)
# These come after labelme's files, whose folders often have a labels.txt too.
_LAST_IN_A_FOLDER = (("*.json",), NAME_FILES[-1:])

Content = MarkedSet | Entries


def read_files(source: Path, output: Path | None) -> dict[Path, Content]:
    """In a folder, an earlier `output` is the source only where nothing else can be."""
    if not source.is_dir():
        return {source: _read_file(source)}
    earlier = os.path.realpath(output) if output else None
    files = next(_matches(source, _IN_A_FOLDER, earlier), None)
    if not files and holds_labelme(listing := list_folder(source)):
        listing.files[:] = [file for file in listing.files if os.path.realpath(file) != earlier]
        return {source: read_labelme(source, listing)}
    files = files or next(_matches(source, _LAST_IN_A_FOLDER, earlier), None)
    files = files or next(_matches(source, _IN_A_FOLDER + _LAST_IN_A_FOLDER, None), None)
    if not files:
        cause = "it holds no data.yaml, classes.txt, labels.txt, annotations.xml or JSON file of labels"
        raise DartlitError(f"cannot read {source}: {listing.unreadable.get(source, cause)}")
    return {file: _read_file(file) for file in files}


def _matches(folder: Path, lines: tuple[tuple[str, ...], ...], but: str | None) -> Iterator[list[Path]]:
    for patterns in lines:
        # In any case, as on Windows.
        folded = [
            "".join(f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in p)
            for p in patterns
        ]
        found = sorted(file for pattern in folded for file in folder.glob(pattern))
        found = [file for file in found if file.name[0] != "." and os.path.realpath(file) != but]
        if len(found) > 1 and "annotations" not in patterns[-1]:
            raise DartlitError(f"name one of the files in {folder}: {', '.join(file.name for file in found)}")
        if found:
            yield found


def _read_file(path: Path) -> Content:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml") or path.name.lower() in NAME_FILES:
        return read_yolo(path)
    if suffix == ".xml":
        return read_cvat(path)
    if suffix in (".pkl", ".pickle"):
        return read_pickle(path)
    if suffix == ".zip":
        raise DartlitError(f"unpack {path}, and name its folder")
    document = read_json(path)
    if isinstance(document, dict) and {"images", "annotations"} & document.keys():
        return read_coco(document, path)
    if is_labelme(document):
        return read_labelme(path.parent, Listing([path], {}, {}))
    if isinstance(document, list) and not any(isinstance(row, dict) and "xy" in row for row in document):
        return read_label_studio(document, path)
    return entries_of(document, path)
