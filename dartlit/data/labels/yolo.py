"""YOLO and Roboflow sets: boxes, polygons or poses, in a text file for each image."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from dartlit.data.labels.label_file import Stored, parse, read_label_file, read_lines
from dartlit.data.labels.marks import (
    BOX_SIZE,
    CLASS_NAMES,
    Mark,
    MarkedImage,
    MarkedSet,
    forward_slashes,
    numbered_keypoints,
)
from dartlit.data.labels.rows import BadRow, Point, Row, SplitName, split_named, split_of_path
from dartlit.data.labels.yolo_files import NAME_FILES, Pairs, YoloFiles
from dartlit.errors import DartlitError


class _Loader(yaml.BaseLoader):
    """Leaves every value text, so that classes called 20 and `no` keep their names."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"the key {repeated[0]!r} is repeated")
        return super().construct_mapping(node, deep)


class _Config(Stored):
    names: dict[int, str] | list[str]
    path: str = ""
    train: str | list[str] = ""
    val: str | list[str] = ""
    valid: str | list[str] = ""
    test: str | list[str] = ""
    kpt_shape: tuple[int, int] | None = None
    kpt_names: dict[int, list[str]] = {}  # noqa: RUF012

    @property
    def classes(self) -> dict[int, str]:
        return self.names if isinstance(self.names, dict) else dict(enumerate(self.names))


def read_yolo(path: Path) -> MarkedSet:
    """`path` is a `data.yaml`, or a file with one class name a line."""
    try:
        if path.name.lower() in NAME_FILES:
            config = _Config(names=[line.strip() for line in read_lines(path) if line.strip()])
        else:
            config = parse(_Config, yaml.load(read_label_file(path), _Loader))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise DartlitError(f"{path} does not describe a YOLO set: {error}") from error
    if not config.classes:
        raise DartlitError(f"{path} names no class")
    several_points = config.kpt_shape and config.kpt_shape[0] > 1
    found = MarkedSet(classes=[] if several_points else list(config.classes.values()), files=[path])
    files = YoloFiles(found)
    listed = {
        image: (label, split)
        for split, pairs in _splits(config, path, files)
        for image, label in pairs.items()
    }
    for image, (label, split) in listed.items():
        name = image.relative_to(path.parent).as_posix() if image.is_relative_to(path.parent) else str(image)
        try:
            marks = list(_read_marks(label, config, found.poses)) if label else []
            marked = MarkedImage(name, name, [image], marks, split or split_of_path(name))
            found.images.append(replace(marked, was_looked_at=label is not None))
        except (ValueError, DartlitError) as error:
            found.bad.append(BadRow(name, None, str(error)))
        found.files += [label] if label else []
    found.left_out["label files that no image of the set takes"] += files.count_unused(set(found.files))
    return found


def _splits(config: _Config, path: Path, files: YoloFiles) -> Iterator[tuple[SplitName | None, Pairs]]:
    # Where val is train again, the later one holds.
    keys = {"test": config.test, "valid": config.valid, "val": config.val, "train": config.train}
    stated = [
        (key, forward_slashes(place))
        for key, places in keys.items()
        for place in ([places] if isinstance(places, str) else places)
        if place not in ("", "null", "~")
    ]
    if not stated:
        yield None, files.in_folder(path.parent)
    for key, place in stated:
        if (pairs := _find(place, forward_slashes(config.path), path.parent, files)) is not None:
            yield split_named(key), pairs
        # Roboflow names every split, also one that it has left out.
        elif key == "train" or not place.startswith("../"):
            raise DartlitError(f"{path} names {place} for {key}, which does not exist")


def _find(place: str, root: str, beside: Path, files: YoloFiles) -> Pairs | None:
    # Roboflow's ../train/images lies beside the file, and a set from another machine has lost its root.
    parts = Path(place).parts
    moved = [beside.joinpath(*parts[start:]) for start in range(1, len(parts) - 1)]
    stated = [beside / root / place, beside / place]
    for spelling in moved + stated if place.startswith("../") and not root else stated + moved:
        candidate = files.spelled(spelling)
        if os.path.isfile(candidate):  # noqa: PTH113
            return files.in_list(candidate, list(dict.fromkeys([candidate.parent, beside / root, beside])))
        if any(map(os.path.isdir, (candidate, files.twin_of(candidate)))):
            return files.in_folder(candidate)
    return None


def _read_marks(label: Path, config: _Config, poses: dict[str, list[str]]) -> Iterator[Mark]:
    """Adds the poses that it meets to `poses`."""
    for number, line in enumerate(read_lines(label), 1):
        try:
            if line.strip():
                yield from _marks_of([float(word) for word in line.split()], config, poses)
        except ValueError as error:
            raise ValueError(f"{label.name}: line {number}: {error}") from error


def _marks_of(numbers: list[float], config: _Config, poses: dict[str, list[str]]) -> list[Mark]:
    if not all(map(math.isfinite, numbers)):
        raise ValueError("NaN or infinity is not a coordinate")
    index, *values = numbers
    if not index.is_integer() or int(index) not in config.classes:
        raise ValueError(f"class {index:g} has no name")
    name = config.classes[int(index)]
    if config.kpt_shape:
        points, names = _keypoints(values[4:], *config.kpt_shape), [name]
        if len(points) > 1:
            names = poses[name] = config.kpt_names.get(int(index)) or numbered_keypoints(name, len(points))
        if len(names) != len(points):
            raise ValueError(f"{name!r} has {len(points)} keypoints, and kpt_names has {len(names)}")
        return [Mark(keypoint, point) for keypoint, point in zip(names, points, strict=True) if point]
    if len(values) in (4, 5):  # A fifth is a confidence.
        return [Mark(name, (values[0], values[1]), (abs(values[2]), abs(values[3])))]
    if len(values) >= 6 and len(values) % 2 == 0:
        return [Mark.around(name, values)]
    raise ValueError(f"expected a class, x, y, width and height, got {len(numbers)} numbers")


def _keypoints(values: list[float], count: int, step: int) -> list[Point | None]:
    if step not in (2, 3) or len(values) != count * step:
        raise ValueError(f"expected {count} keypoints of {step} numbers after the box, got {len(values)}")
    points = [values[start : start + step] for start in range(0, len(values), step)]
    # With no flag, Ultralytics takes a negative coordinate for an absent point.
    return [(x, y) if (flag[0] > 0 if flag else min(x, y) >= 0) else None for x, y, *flag in points]


def label_text(row: Row) -> str:
    xy, classes = row.keypoints
    return "".join(
        f"{kind} {x:.10f} {y:.10f} {BOX_SIZE} {BOX_SIZE}\n" for (x, y), kind in zip(xy, classes, strict=True)
    )


def config_text(splits: Sequence[SplitName]) -> str:
    folders: dict[str, object] = {split: f"{split}/images" for split in splits}
    return yaml.safe_dump({**folders, "nc": len(CLASS_NAMES), "names": list(CLASS_NAMES)}, sort_keys=False)
