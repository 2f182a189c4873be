"""YOLO and Roboflow sets: boxes, polygons or poses, in a text file for each image."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from dartlit.data.labels.label_file import Stored, parse, read_label_file
from dartlit.data.labels.marks import (
    BOX_SIZE,
    CLASS_NAMES,
    Mark,
    MarkedImage,
    MarkedSet,
    forward_slashes,
    middle_of,
)
from dartlit.data.labels.rows import BadRow, Row, SplitName, split_named
from dartlit.errors import DartlitError
from dartlit.media.files import is_video, media_in

NAME_FILES = ("classes.txt", "obj.names", "_darknet.labels")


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
        if path.name in NAME_FILES:
            config = _Config(names=[line.strip() for line in _lines(path) if line.strip()])
        else:
            config = parse(_Config, yaml.load(read_label_file(path), _Loader))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise DartlitError(f"{path} does not describe a YOLO set: {error}") from error
    several_points = config.kpt_shape and config.kpt_shape[0] > 1
    found = MarkedSet(classes=[] if several_points else list(config.classes.values()), files=[path])
    listed = {image: split for split, images in _splits(config, path) for image in images}
    for image, split in listed.items():
        name = image.relative_to(path.parent).as_posix() if image.is_relative_to(path.parent) else str(image)
        label = next(filter(Path.is_file, (_label_of(image), image.with_suffix(".txt"))), None)
        try:
            marks = list(_read_marks(label, config)) if label else []
            by_folder = next(filter(None, map(split_named, name.split("/")[:-1])), None)
            found.images.append(MarkedImage(name, name, [image], marks, split or by_folder))
        except ValueError as error:
            found.bad.append(BadRow(name, None, f"{label and label.name}: {error}"))
        found.files += [label] if label else []
    return found


def _lines(path: Path) -> list[str]:
    return read_label_file(path).decode("utf-8-sig").splitlines()


def _splits(config: _Config, path: Path) -> Iterator[tuple[SplitName | None, list[Path]]]:
    # Where val is train again, the later one holds.
    keys = {"test": config.test, "valid": config.valid, "val": config.val, "train": config.train}
    stated = [
        (key, forward_slashes(place))
        for key, places in keys.items()
        for place in ([places] if isinstance(places, str) else places)
        if place not in ("", "null", "~")
    ]
    if not stated:
        yield None, _images_in(path.parent)
    for key, place in stated:
        if (images := _find(place, forward_slashes(config.path), path.parent)) is not None:
            yield split_named(key), images
        # Roboflow names every split, also one that it has left out.
        elif key == "train" or not place.startswith("../"):
            raise DartlitError(f"{path} names {place} for {key}, which does not exist")


def _find(place: str, root: str, beside: Path) -> list[Path] | None:
    # Roboflow's ../train/images lies beside the file, and a set from another machine has lost its root.
    parts = Path(place).parts
    moved = [beside.joinpath(*parts[start:]) for start in range(1, len(parts) - 1)]
    stated = [beside / root / place, beside / place]
    for candidate in moved + stated if place.startswith("../") and not root else stated + moved:
        if candidate.is_file():
            lines = [forward_slashes(line.strip()) for line in _lines(candidate)]
            return [candidate.parent / line for line in lines if line]
        if candidate.is_dir() or _labels_folder(candidate).is_dir():
            return _images_in(candidate)
    return None


def _labels_folder(images: Path) -> Path:
    before, found, after = f"/{images.as_posix()}/".rpartition("/images/")
    return Path(f"{before}/labels/{after}"[1:]) if found else images


def _label_of(image: Path) -> Path:
    return _labels_folder(image.parent) / f"{image.stem}.txt"


def _images_in(folder: Path) -> list[Path]:
    """A label whose image is not there stands for a JPEG of its name."""
    images = [path for path in media_in(folder) if not is_video(path)]
    labels = _labels_folder(folder)
    if labels == folder and (folder / "labels").is_dir():
        folder, labels = folder / "images", folder / "labels"
    paired = {path for image in images for path in (_label_of(image), image.with_suffix(".txt"))}
    alone = [
        (folder / label.relative_to(labels)).with_suffix(".jpg")
        for label in sorted(labels.rglob("[!.]*.txt"))
        if label not in paired and label.name not in NAME_FILES and labels != folder
    ]
    return images + alone


def _read_marks(label: Path, config: _Config) -> Iterator[Mark]:
    for number, line in enumerate(_lines(label), 1):
        try:
            if line.strip():
                yield from _marks_of([float(word) for word in line.split()], config)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error


def _marks_of(numbers: list[float], config: _Config) -> list[Mark]:
    if not all(map(math.isfinite, numbers)):
        raise ValueError("NaN or infinity is not a coordinate")
    index, *values = numbers
    if not index.is_integer() or int(index) not in config.classes:
        raise ValueError(f"class {index:g} has no name")
    name = config.classes[int(index)]
    if config.kpt_shape:
        return _pose_marks(values[4:], name, config.kpt_names.get(int(index)), *config.kpt_shape)
    if len(values) in (4, 5):  # A fifth is a confidence.
        return [Mark(name, (values[0], values[1]))]
    if len(values) >= 6 and len(values) % 2 == 0:
        return [Mark(name, middle_of(values))]
    raise ValueError(f"expected a class, x, y, width and height, got {len(numbers)} numbers")


def _pose_marks(values: list[float], name: str, names: list[str] | None, count: int, step: int) -> list[Mark]:
    if step not in (2, 3) or len(values) != count * step:
        raise ValueError(f"expected {count} keypoints of {step} numbers after the box, got {len(values)}")
    names = [name] if count == 1 else names or [f"{name}:{index + 1}" for index in range(count)]
    points = [values[start : start + step] for start in range(0, len(values), step)]
    return [Mark(own, (x, y)) for own, (x, y, *seen) in zip(names, points, strict=True) if seen != [0]]


def label_text(row: Row) -> str:
    xy, classes = row.keypoints
    return "".join(
        f"{kind} {x:.10f} {y:.10f} {BOX_SIZE} {BOX_SIZE}\n" for (x, y), kind in zip(xy, classes, strict=True)
    )


def config_text(splits: Sequence[SplitName]) -> str:
    folders: dict[str, object] = {split: f"{split}/images" for split in splits}
    return yaml.safe_dump({**folders, "nc": len(CLASS_NAMES), "names": list(CLASS_NAMES)}, sort_keys=False)
