"""A small shape marks the point at its centre. An outline of a whole dart does not say where the tip is."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dartlit.data.labels.marks import MarkedImage
from dartlit.data.labels.rows import Point
from dartlit.domain.arrays import Floats
from dartlit.domain.board import CALIBRATION_NAMES
from dartlit.domain.framing import USUAL_FRAMING, ring_box
from dartlit.domain.homography import why_no_board
from dartlit.errors import DartlitError

# Of the double ring's diameter: 34 mm, which a flight spans even when seen from behind.
_WIDEST_TIP = 0.1
# Tools that make a box of a point give the tips the size of the calibration points, whatever that is.
_LIKE_A_MARKER = 1.25
# Of the image. Larger than this, a shape marks no point at all.
_WIDEST_MARKER = 0.2


def find_outlines(
    pointed: Sequence[tuple[MarkedImage, Sequence[Point | None]]], roles: Mapping[str, str]
) -> dict[int, str]:
    """What is wrong with each image that has one, by index. Refuses a class that is mostly outlines."""
    markers = [
        [max(mark.size) for mark in image.marks if roles.get(mark.name) in CALIBRATION_NAMES]
        for image, _ in pointed
    ]
    usual = float(np.median([max(sizes) for sizes in markers if sizes] or [0]))
    causes, every, wide = {}, Counter[str](), Counter[str]()
    for index, (image, xy) in enumerate(pointed):
        like_markers = _LIKE_A_MARKER * max(markers[index], default=usual)
        for name, _, size in (mark for mark in image.marks if not mark.is_absent):
            role = roles.get(name, "ignore")
            every[name] += 1
            if role == "dart" and max(size) > min(like_markers, _WIDEST_MARKER):
                is_wide = bool((size > _WIDEST_TIP * _board_size(xy[:4])).any())
            else:
                is_wide = role != "ignore" and max(size) > _WIDEST_MARKER
            if is_wide:
                wide[name] += 1
                causes[index] = f"a {name!r} spans {max(size):.0%} of the image, and {_why(role)}"
    for name, count in wide.items():
        if 2 * count > every[name]:
            raise DartlitError(
                f"{count} of the {every[name]} shapes of {name!r} are outlines, and {_why(roles[name])}.\n"
                "Mark the place with a point or a small box. If another class does so already, "
                f"add --map {shlex.quote(f'{name}=ignore')}"
            )
    return causes


def _why(role: str) -> str:
    if role == "dart":
        return "the centre of a whole dart is not its tip"
    return "the centre of so large a shape is no calibration point"


def _board_size(calibration: Sequence[Point | None]) -> Floats:
    if None in calibration or why_no_board(np.array(calibration)):
        return USUAL_FRAMING.size
    return ring_box(np.array(calibration)).size
