"""CVAT's XML, for images and for video."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from dartlit.data.labels.label_file import read_label_file
from dartlit.data.labels.marks import Mark, MarkedImage, MarkedSet, forward_slashes, in_fractions, middle_of
from dartlit.data.labels.rows import MODEL_LABELLED, BadRow, split_named
from dartlit.errors import DartlitError

_OUTLINES = {"box": ("xtl", "ytl", "xbr", "ybr"), "ellipse": ("cx", "cy"), "polygon": ("points",)}


def read_cvat(path: Path) -> MarkedSet:
    try:
        root = ElementTree.fromstring(read_label_file(path))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DartlitError(f"{path} is not valid XML: {error}") from error
    if root.tag != "annotations":
        raise DartlitError(f"{path} is not CVAT's XML: it starts with <{root.tag}>, not <annotations>")
    labels = [label for label in root.iterfind("meta/*/labels/label") if label.findtext("type") != "skeleton"]
    found = MarkedSet(classes=[label.findtext("name", "") for label in labels], files=[path])
    for index, image in enumerate([*root.iterfind("image"), *_frames(root)]):
        row_id = image.get("id", str(index))
        try:
            found.images.append(_marked(row_id, image, path))
        except ValueError as error:
            found.bad.append(BadRow(row_id, image.get("name"), str(error)))
    return found


def _frames(root: Element) -> Iterator[Element]:
    """A video's tracks, regrouped as the <image> of each frame."""
    size = {key: root.findtext(f"meta//original_size/{key}", "") for key in ("width", "height")}
    shapes = defaultdict(list)
    for track in root.iterfind("track"):
        for shape in track:
            shape.set("label", track.get("label", ""))
            shapes[shape.get("frame", "")].append(shape)
    for frame, own in shapes.items():
        image = Element("image", size, id=frame, name=f"frame_{frame:0>6}.PNG")
        image.extend(own)
        yield image


def _marked(row_id: str, image: Element, path: Path) -> MarkedImage:
    if not (name := forward_slashes(image.get("name", ""))):
        raise ValueError("name is missing")
    width, height = _numbers(image, "width", "height")
    if min(width, height) <= 0:
        raise ValueError(f"its size is {width:g}×{height:g}")
    subset = image.get("subset", "")
    places = [path.parent / folder / name for folder in (f"images/{subset}", "images", "")]
    marks = in_fractions(_marks_of(image), width, height)
    labelled_by = MODEL_LABELLED if {shape.get("source") for shape in image} == {"auto"} else None
    return MarkedImage(row_id, name, places, marks, split_named(subset), labelled_by, (width, height))


def _marks_of(shapes: Iterable[Element]) -> Iterator[Mark]:
    for shape in shapes:
        name = shape.get("label", "")
        if shape.get("outside") == "1" or shape.tag == "tag":
            continue
        if shape.tag == "skeleton":
            yield from _marks_of(shape.iterfind("points"))
        elif shape.tag == "points":
            flat = _numbers(shape, "points")
            yield from (Mark(name, point) for point in zip(flat[::2], flat[1::2], strict=True))
        elif keys := _OUTLINES.get(shape.tag):
            yield Mark(name, middle_of(_numbers(shape, *keys)))
        else:
            # A name of its own, so that it is reported.
            yield Mark(f"{name} ({shape.tag})", (0, 0))


def _numbers(element: Element, *keys: str) -> list[float]:
    text = ",".join(element.get(key, "") for key in keys)
    try:
        numbers = [float(word) for word in text.replace(";", ",").split(",")]
    except ValueError:
        numbers = []
    if not numbers or len(numbers) % 2 or not all(map(math.isfinite, numbers)):
        raise ValueError(f"<{element.tag}> needs pairs of numbers in {', '.join(keys)}, and has {text!r:.60}")
    return numbers
