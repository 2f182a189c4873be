"""From a file or folder of any tool to our rows."""

import math
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from dartlit.common.progress import with_progress
from dartlit.curation.image_finder import ImageFinder
from dartlit.curation.source_files import read_files
from dartlit.data.labels.json_file import Entries, parse_rows
from dartlit.data.labels.marks import MarkedImage, MarkedSet
from dartlit.data.labels.outlines import find_outlines
from dartlit.data.labels.roles import assign_roles, check_names, marks_left_out, points_of
from dartlit.data.labels.rows import BadRow, Point, Row
from dartlit.data.labels.tally import UNLABELLED
from dartlit.domain.homography import check_calibration
from dartlit.domain.point_order import fault_of_order, upright_order
from dartlit.errors import DartlitError
from dartlit.inference.scorer import Scorer
from dartlit.media.read import ImageError, read_image

# A tool may have been shown a smaller copy, whose sides were rounded.
_SAME_SHAPE = 0.005


@dataclass(frozen=True)
class Reading:
    images: Path | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    trust_names: bool = False
    output: Path | None = None
    keeps_empty: bool = False  # whether every image with no point shows no board


@dataclass(frozen=True)
class LabelledSet:
    rows: list[Row]
    bad: list[BadRow]
    root: Path  # what the rows' paths start from
    files: list[Path]  # that the labels were read from
    left_out: Counter[str]  # beside the bad rows

    def seen_from(self, root: Path) -> Self:
        return replace(self, rows=[moved_row(row, self.root, root) for row in self.rows], root=root)


def read_source(source: Path, reading: Reading, root: Path) -> LabelledSet:
    """Rows in our own form keep their paths. Another tool's images, where found, get paths from `root`."""
    marked, contents = MarkedSet(), read_files(source, reading.output)
    for file, content in contents.items():
        if isinstance(content, MarkedSet):
            marked.extend(content)
        elif len(contents) > 1:
            raise DartlitError(f"{file} is of another kind than the files beside it: name one of them")
        elif reading.mapping:
            raise DartlitError(f"{file} has no class names for --map to change")
        else:
            return _own_set(content, file, reading.images or file.parent)
    roles = assign_roles(marked, reading.mapping)
    entries, bad = _entries(marked, roles, reading, root)
    rows, more_bad = parse_rows(entries)
    return LabelledSet(
        rows, bad + more_bad, root, marked.files, marked.left_out + marks_left_out(marked, roles)
    )


def path_from(root: Path, file: Path) -> str:
    """Through the links that the user named, unless a ".." from a linked folder would lead elsewhere."""
    plain = os.path.relpath(file, root)
    if os.path.realpath(root / plain) != os.path.realpath(file):
        plain = os.path.relpath(file.parent.resolve() / file.name, root.resolve())
    return Path(plain).as_posix()


def moved_row(row: Row, old_root: Path, root: Path) -> Row:
    """With the path to its image from `root`. One whose image is missing keeps its names."""
    if old_root == root or not os.path.isfile(old_root / row.path):  # noqa: PTH113
        return row
    folder = str(PurePosixPath(path_from(root, old_root / row.path)).parent)
    return replace(row, folder="" if folder == "." else folder, name=PurePosixPath(row.name).name)


def _own_set(entries: Entries, file: Path, root: Path) -> LabelledSet:
    labelled = entries
    if file.suffix.lower() in (".pkl", ".pickle"):
        # DeepDarts' labelling tool starts with an empty row for each photo, in a file named for their folder.
        labelled = [(row_id, fields) for row_id, fields in entries if fields.get("xy", ()) is not None]
        is_beside = any(os.path.isfile(root / str(row.get("img_name"))) for _, row in labelled)  # noqa: PTH113
        has_folder = os.path.isdir(root / file.stem) or not (is_beside or file.stem == "labels")  # noqa: PTH112
        labelled = [(row_id, {"img_folder": file.stem * has_folder} | fields) for row_id, fields in labelled]
    return LabelledSet(
        *parse_rows(labelled), root, [file], Counter({UNLABELLED: len(entries) - len(labelled)})
    )


def _entries(
    marked: MarkedSet, roles: Mapping[str, str], reading: Reading, root: Path
) -> tuple[Entries, list[BadRow]]:
    bad, pointed = list(marked.bad), []
    for image in marked.images:
        try:
            pointed.append((image, points_of(image, roles)))
        except ValueError as error:
            bad.append(BadRow(image.id, image.path, str(error)))
    outlines = find_outlines(pointed, roles)
    if not reading.trust_names:
        check_names([xy[:4] for _, xy in pointed], roles)
    entries: Entries = []
    finder, starter = ImageFinder(marked.images, reading.images), cache(Scorer.load)
    # Each file of a set counts its images from the start.
    ids_repeat = len(marked.files) > 1
    for index, (image, xy) in enumerate(with_progress(pointed, "Finding images")):
        try:
            if index in outlines:
                raise ValueError(outlines[index])
            _check_points(xy[:4], reading.trust_names)
            if (file := finder.find(image)) and image.size:
                _check_shape(file, *image.size)
            if not any(xy) and not reading.keeps_empty and _awaits_labels(image, file, starter):
                marked.left_out[UNLABELLED] += 1
                continue
            path = PurePosixPath(path_from(root, file) if file else image.path)
            fields = {"img_folder": str(path.parent), "img_name": path.name, "xy": xy}
            extras = {"split": image.split, "labelled_by": image.labelled_by}
            entries.append((str(index) if ids_repeat else image.id, fields | extras))
        except ValueError as error:
            bad.append(BadRow(image.id, image.path, str(error)))
    return entries, bad


def _awaits_labels(image: MarkedImage, file: Path | None, starter: Callable[[], Scorer]) -> bool:
    """Of an image with no point. Some tools write an empty label for each photo that nobody has opened."""
    return not image.was_looked_at or (file is not None and bool(starter().score(file)["calibration"]))


def _check_points(calibration: list[Point | None], may_be_mirrored: bool) -> None:
    if None not in calibration:
        check_calibration(np.array(calibration))
        if not may_be_mirrored and fault_of_order(upright_order(np.array(calibration))) == "mirrored":
            raise ValueError("the calibration points are mirrored: two are swapped, or the image was flipped")


def _check_shape(file: Path, width: float, height: float) -> None:
    try:
        across, down = read_image(file, 1).full_size
    except ImageError:
        return  # A broken image does not spoil its labels, and `check` names it.
    fits, fits_turned = (
        math.isclose(width / height, ratio, rel_tol=_SAME_SHAPE) for ratio in (across / down, down / across)
    )
    if fits_turned and not fits:
        raise ValueError(
            f"it was labelled as {width:g}×{height:g}, and is {across}×{down} when upright: "
            "the labelling tool ignored its EXIF rotation"
        )
