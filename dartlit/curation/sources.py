"""From a file or folder of any tool to our rows."""

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from dartlit.common.progress import with_progress
from dartlit.data.labels.coco import read_coco
from dartlit.data.labels.cvat import read_cvat
from dartlit.data.labels.json_file import Entries, entries_of, parse_rows
from dartlit.data.labels.label_file import read_json
from dartlit.data.labels.label_studio import read_label_studio
from dartlit.data.labels.marks import MarkedImage, MarkedSet
from dartlit.data.labels.pickle_file import read_pickle
from dartlit.data.labels.roles import assign_roles, check_names, points_of
from dartlit.data.labels.rows import BadRow, Point, Row
from dartlit.data.labels.yolo import NAME_FILES, read_yolo
from dartlit.domain.homography import check_calibration
from dartlit.domain.point_order import fault_of_order, upright_order
from dartlit.errors import DartlitError
from dartlit.media.read import ImageError, read_image

# What stands for a folder: the files of the first line that matches any.
_IN_A_FOLDER = (
    ("data.yaml", "data.yml"),
    ("*.yaml", "*.yml"),
    ("_annotations.coco.json", "*/_annotations.coco.json", "annotations/*.json"),
    ("annotations.xml",),
    NAME_FILES,
    ("labels.json",),
    ("labels.pkl",),
    ("*.json",),
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    images: Path | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    trust_names: bool = False


@dataclass(frozen=True)
class LabelledSet:
    rows: list[Row]
    bad: list[BadRow]
    root: Path  # what the rows' paths start from
    files: list[Path]  # that the labels were read from


def read_source(source: Path, reading: Reading, root: Path) -> LabelledSet:
    """Rows in our own form keep their paths. Another tool's images, where found, get paths from `root`."""
    marked = MarkedSet()
    for file in _files_of(source):
        content = _read_file(file)
        if not isinstance(content, MarkedSet):
            if reading.mapping:
                raise DartlitError(f"{file} has no class names for --map to change")
            return LabelledSet(*parse_rows(content), reading.images or file.parent, [file])
        marked.extend(content)
    roles = assign_roles(marked, reading.mapping)
    entries, bad = _entries(marked, roles, reading, root)
    rows, more_bad = parse_rows(entries)
    return LabelledSet(rows, bad + more_bad, root, marked.files)


def _files_of(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    for patterns in _IN_A_FOLDER:
        found = sorted(file for pattern in patterns for file in source.glob(pattern) if file.name[0] != ".")
        if len(found) > 1 and "annotations" not in patterns[-1]:
            raise DartlitError(f"name one of the files in {source}: {', '.join(file.name for file in found)}")
        if found:
            return found
    raise DartlitError(f"{source} holds no data.yaml, classes.txt, annotations.xml or JSON file of labels")


def _read_file(path: Path) -> MarkedSet | Entries:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml") or path.name in NAME_FILES:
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
    if isinstance(document, list) and not any(isinstance(row, dict) and "xy" in row for row in document):
        return read_label_studio(document, path)
    return entries_of(document, path)


def _entries(
    marked: MarkedSet, roles: Mapping[str, str], reading: Reading, root: Path
) -> tuple[Entries, list[BadRow]]:
    bad, pointed = list(marked.bad), []
    for image in marked.images:
        try:
            pointed.append((image, points_of(image, roles)))
        except ValueError as error:
            bad.append(BadRow(image.id, image.path, str(error)))
    if not reading.trust_names:
        check_names([xy[:4] for _, xy in pointed], roles)
    if blank := sum(not any(xy) for _, xy in pointed):
        logger.warning("%d images have no point at all, and count as images with no board", blank)
    entries: Entries = []
    # Each file of a set counts its images from the start.
    ids_repeat = len(marked.files) > 1
    for index, (image, xy) in enumerate(with_progress(pointed, "Finding images")):
        try:
            _check_points(xy[:4], reading.trust_names)
            path = PurePosixPath(_find_image(image, reading.images, root))
            fields = {"img_folder": str(path.parent), "img_name": path.name, "xy": xy}
            extras = {"split": image.split, "labelled_by": image.labelled_by}
            entries.append((str(index) if ids_repeat else image.id, fields | extras))
        except ValueError as error:
            bad.append(BadRow(image.id, image.path, str(error)))
    return entries, bad


def _check_points(calibration: list[Point | None], may_be_mirrored: bool) -> None:
    if None not in calibration:
        check_calibration(np.array(calibration))
        if not may_be_mirrored and fault_of_order(upright_order(np.array(calibration))) == "mirrored":
            raise ValueError("the calibration points are mirrored: two are swapped, or the image was flipped")


def _find_image(image: MarkedImage, folder: Path | None, root: Path) -> str:
    places = image.places
    if folder:
        parts = PurePosixPath(image.path).parts
        # Label Studio puts eight hex digits before the name of an upload.
        as_uploaded = re.sub("^[0-9a-f]{8}-", "", parts[-1] if parts else "")
        places = [
            *(folder.joinpath(*parts[start:]) for start in range(len(parts))),
            folder / as_uploaded,
            *places,
        ]
    if not (file := next(filter(os.path.isfile, places), None)):
        return image.path
    if image.size:
        _check_shape(file, *image.size)
    # The folders are resolved, because ".." from a linked one would lead elsewhere.
    return Path(os.path.relpath(file.parent.resolve() / file.name, root.resolve())).as_posix()


def _check_shape(file: Path, width: float, height: float) -> None:
    try:
        upright = read_image(file, 1).full_size
    except ImageError:
        return  # A broken image does not spoil its labels, and `check` names it.
    if width != height and upright == (height, width):
        raise ValueError(
            f"it was labelled as {width:g}×{height:g}, and is {height:g}×{width:g} when upright: "
            "the labelling tool ignored its EXIF rotation"
        )
