"""CVAT's XML, for images and for video."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from dartlit.data.labels.label_file import read_label_file
from dartlit.data.labels.marks import (
    Mark,
    MarkedImage,
    MarkedSet,
    forward_slashes,
    in_fractions,
    numbered_keypoints,
)
from dartlit.data.labels.rows import MODEL_LABELLED, BadRow, split_named
from dartlit.errors import DartlitError

_OUTLINES = {"box": ("xtl", "ytl", "xbr", "ybr"), "polygon": ("points",)}


def read_cvat(path: Path) -> MarkedSet:
    try:
        root = ElementTree.fromstring(read_label_file(path))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DartlitError(f"{path} is not valid XML: {error}") from error
    if root.tag != "annotations":
        raise DartlitError(f"{path} is not CVAT's XML: it starts with <{root.tag}>, not <annotations>")
    labels = [label for label in root.iterfind("meta/*/labels/label") if label.findtext("type") != "skeleton"]
    found = MarkedSet(classes=[label.findtext("name", "") for label in labels], files=[path])
    images = [*root.iterfind("image"), *_frames(root)]
    found.poses = {
        skeleton.get("label", ""): [point.get("label", "") for point in skeleton.iterfind("points")]
        for image in images
        for skeleton in image.iterfind("skeleton")
    }
    grouped = _grouped_points(images)
    found.poses |= grouped
    for index, image in enumerate(images):
        row_id = image.get("id", str(index))
        try:
            marked = _marked(row_id, image, path, grouped)
        except ValueError as error:
            found.bad.append(BadRow(row_id, image.get("name"), str(error)))
            continue
        # Such a frame ends a track. Its board is still there, and has no labels.
        if not marked.marks and image.find(".//*[@outside='1']") is not None:
            found.left_out["frames whose shapes are all outside"] += 1
        else:
            found.images.append(marked)
    return found


def _grouped_points(images: Sequence[Element]) -> dict[str, list[str]]:
    """Classes with several shapes in an image, all of as many points. Each is a pose, as tip and flight."""
    counts, repeated = defaultdict(set), set()
    for image in images:
        shapes = [shape for shape in image.iterfind("points") if shape.get("outside") != "1"]
        for shape in shapes:
            counts[shape.get("label", "")].add(shape.get("points", "").count(";") + 1)
        repeated |= {
            name for name, uses in Counter(shape.get("label", "") for shape in shapes).items() if uses > 1
        }
    alike = {name: counts[name].pop() for name in sorted(repeated) if len(counts[name]) == 1}
    return {name: numbered_keypoints(name, count) for name, count in alike.items() if count > 1}


def _frames(root: Element) -> Iterator[Element]:
    """A video's tracks, regrouped as the <image> of each frame."""
    size = {key: root.findtext(f"meta//original_size/{key}", "") for key in ("width", "height")}
    shapes = defaultdict(list)
    for track in root.iterfind("track"):
        for shape in track:
            shape.set("label", track.get("label", ""))
            shapes[shape.get("frame", "")].append(shape)
    for frame, members in shapes.items():
        image = Element("image", size, id=frame, name=f"frame_{frame:0>6}.PNG")
        image.extend(members)
        yield image


def _marked(row_id: str, image: Element, path: Path, poses: Mapping[str, list[str]]) -> MarkedImage:
    if not (name := forward_slashes(image.get("name", ""))):
        raise ValueError("name is missing")
    width, height = _numbers(image, "width", "height")
    subset = image.get("subset", "")
    places = [path.parent / folder / name for folder in (f"images/{subset}", "images", "")]
    marks = in_fractions(_marks_of(image, poses), width, height)
    labelled_by = MODEL_LABELLED if {shape.get("source") for shape in image} == {"auto"} else None
    split, size = split_named(subset), (width, height)
    return MarkedImage(row_id, name, places, marks, split, labelled_by, size, was_looked_at=len(image) > 0)


def _marks_of(shapes: Iterable[Element], poses: Mapping[str, list[str]]) -> Iterator[Mark]:
    for shape in shapes:
        name = shape.get("label", "")
        if shape.get("outside") == "1" or shape.tag == "tag":
            continue
        if shape.tag == "skeleton":
            yield from _marks_of(shape.iterfind("points"), {})
        elif shape.tag == "points":
            flat = _numbers(shape, "points")
            yield from map(Mark, poses.get(name) or repeat(name), zip(flat[::2], flat[1::2], strict=True))
        elif shape.tag == "ellipse":
            x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
            yield Mark(name, (x, y), (2 * across, 2 * down))
        elif keys := _OUTLINES.get(shape.tag):
            yield Mark.around(name, _numbers(shape, *keys))
        else:
            # A name of its own, so that it is reported.
            yield Mark(f"{name} ({shape.tag})", None)


def _numbers(element: Element, *keys: str) -> list[float]:
    text = ",".join(element.get(key, "") for key in keys)
    try:
        numbers = [float(word) for word in text.replace(";", ",").split(",")]
    except ValueError:
        numbers = []
    if not numbers or len(numbers) % 2 or not all(map(math.isfinite, numbers)):
        raise ValueError(f"<{element.tag}> needs pairs of numbers in {', '.join(keys)}, and has {text!r:.60}")
    return numbers
