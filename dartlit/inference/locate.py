"""Looks at a photo, finds the board, crops, and looks again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE, Box, ring_box, window_for
from dartlit.domain.selection import Prediction
from dartlit.domain.verify import shows_board
from dartlit.inference.detector import RETRY_DEGREES, Detector, IsFinal, always, never
from dartlit.inference.search import propose_rings
from dartlit.media.photo import Photo

# A photo whose board is within this factor of the usual size counts as cropped, and takes one pass.
_CROPPED_WITHIN = 1.2
# A proposal is rough, and a net that has seen one camera is choosy.
_ZOOMS = (1.0, 1.12, 0.9)
# How many proposals the net looks at: for the board, for one that it knows only turned, and for a second.
_MOST_PROPOSALS, _MOST_TURNED, _MOST_OTHERS = 4, 2, 2
# A double ring that spans more of the photo than this, both ways, leaves no room for a second board.
_ROOM_FOR_TWO = 0.55
_MIDDLE = np.array([0.5, 0.5])


class Located(NamedTuple):
    prediction: Prediction  # in fractions of the whole photo
    window: Box
    ring: Box
    detections: Detections  # in fractions of the window, those that were not selected too


def locate(model: Detector, photo: Photo) -> Located | None:
    framing = model.manifest.framing
    # The search takes a while, and a cropped photo can do without it.
    rings = cache(partial(propose_rings, photo.pixels))

    def is_cropped(calibration: Floats) -> bool:
        return bool(np.abs(np.log(ring_box(calibration).size / framing.size)).max() < np.log(_CROPPED_WITHIN))

    for window, degrees in _views(rings, framing):
        if found := _look(model, photo, window, degrees, is_cropped if window == WHOLE else never):
            break
    else:
        return None
    if window != WHOLE or not is_cropped(cast(Floats, found.prediction.calibration)):
        found = _look(model, photo, window_for(found.ring, framing), degrees, always) or found
    # The whole photo, which may hold more of the number ring than the window does.
    seen = model.orient(found.prediction, photo.pixels)
    if found.ring.size.min() < _ROOM_FOR_TWO and _has_another_board(model, photo, found.ring, rings()):
        seen = seen.warned("second_board")
    return found._replace(prediction=seen)


def _views(rings: Callable[[], Sequence[Box]], framing: Box) -> Iterator[tuple[Box, float]]:
    """The windows to look at, each with a turn."""
    yield WHOLE, 0
    for ring in rings()[:_MOST_PROPOSALS]:
        for zoom in _ZOOMS:
            zoomed = Box.around(ring.to_image(0.5 + zoom * np.array([[-0.5, -0.5], [0.5, 0.5]])))
            yield window_for(zoomed, framing), 0
    for ring in rings()[:_MOST_TURNED]:
        for degrees in RETRY_DEGREES:
            yield window_for(ring, framing), degrees


def _has_another_board(model: Detector, photo: Photo, ring: Box, proposals: Sequence[Box]) -> bool:
    others = [other for other in proposals if _apart(other, ring)][:_MOST_OTHERS]
    looks = (_look(model, photo, window_for(other, model.manifest.framing), 0, never) for other in others)
    return any(look and _apart(look.ring, ring) for look in looks)


def _apart(first: Box, second: Box) -> bool:
    """Whether the middle of each lies outside the other."""
    return bool(
        (
            np.abs(first.to_image(_MIDDLE) - second.to_image(_MIDDLE))
            > np.maximum(first.size, second.size) / 2
        ).any()
    )


def _look(model: Detector, photo: Photo, window: Box, degrees: float, is_final: IsFinal) -> Located | None:
    image = photo.as_input(window)
    detections = model.detect_turned(image, degrees, is_final)
    seen = model.select(detections)
    if seen.calibration is None or not shows_board(image, seen.calibration):
        return None
    calibration = window.to_image(seen.calibration)
    in_photo = replace(seen, calibration=calibration, tips=window.to_image(seen.tips))
    return Located(in_photo, window, ring_box(calibration), detections)
