"""Looks at a photo, finds the board, crops, and looks again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE, Box, ring_box, window_for
from dartlit.domain.selection import Prediction
from dartlit.domain.verify import shows_board
from dartlit.inference.detector import Detector, IsFinal, always, never
from dartlit.inference.search import propose_rings
from dartlit.media.photo import Photo

# A photo whose board is within this factor of the usual size counts as cropped, and takes one pass.
_CROPPED_WITHIN = 1.2
# A proposal is rough, and a net that has seen one camera is choosy.
_ZOOMS = (1.0, 1.12, 0.9)
# How many proposals the net looks at: for the board, for one that it knows only turned, and for a second.
_MOST_PROPOSALS, _MOST_TURNED, _MOST_OTHERS = 4, 2, 2
# A net may know only boards that are nearly upright. Their colours repeat every 36°, so any board looks
# within 6° of that as it is, or after one of these turns.
_RETRY_DEGREES = (12.0, -12.0)
# A double ring that spans more of the photo than this, both ways, leaves no room for a second board.
_ROOM_FOR_TWO = 0.55
_MIDDLE = np.array([0.5, 0.5])


class Sighting(NamedTuple):
    prediction: Prediction  # in fractions of the whole photo. Its calibration is None where no board is seen
    window: Box
    detections: Detections  # in fractions of the window, those that were not selected too
    # How far the wires and colours show the board to be turned from how the model knows it.
    degrees_off: float = 0.0

    @property
    def ring(self) -> Box | None:
        return None if self.prediction.calibration is None else ring_box(self.prediction.calibration)


def locate(model: Detector, photo: Photo, cropped: bool, maps: Sequence[Floats] | None) -> Sighting:
    """The board's wires and its darts. Which sector is the 20 is left open."""
    framing = model.manifest.framing
    # The search takes a while, and a cropped photo can do without it.
    rings = cache(lambda: [] if cropped else propose_rings(photo.pixels))

    def fits(ring: Box) -> bool:
        return cropped or bool(np.abs(np.log(ring.size / framing.size)).max() < np.log(_CROPPED_WITHIN))

    found = first = _look(model, photo, WHOLE, 0, lambda calibration: fits(ring_box(calibration)), maps)
    degrees, views = 0.0, _further_views(rings, framing, cropped)
    while (ring := found.ring) is None:
        if (view := next(views, None)) is None:
            return first
        window, degrees = view
        found = _look(model, photo, window, degrees, always if cropped else never)
    if found.window != WHOLE or not fits(ring):
        again = _look(model, photo, window_for(ring, framing), degrees, always)
        found = again if again.ring else found
    if ring.size.min() < _ROOM_FOR_TWO and _has_another_board(model, photo, ring, rings()):
        return found._replace(prediction=found.prediction.warned("second_board"))
    return found


def _further_views(
    rings: Callable[[], Sequence[Box]], framing: Box, cropped: bool
) -> Iterator[tuple[Box, float]]:
    """The windows to look at, each with a turn."""
    for ring in rings()[:_MOST_PROPOSALS]:
        for zoom in _ZOOMS:
            zoomed = Box.around(ring.to_image(0.5 + zoom * np.array([[-0.5, -0.5], [0.5, 0.5]])))
            yield window_for(zoomed, framing), 0
    for window in [WHOLE] if cropped else [window_for(ring, framing) for ring in rings()[:_MOST_TURNED]]:
        for degrees in _RETRY_DEGREES:
            yield window, degrees


def _has_another_board(model: Detector, photo: Photo, ring: Box, proposals: Sequence[Box]) -> bool:
    others = [other for other in proposals if _apart(other, ring)][:_MOST_OTHERS]
    looks = (_look(model, photo, window_for(other, model.manifest.framing), 0, never) for other in others)
    return any(look.ring and _apart(look.ring, ring) for look in looks)


def _apart(first: Box, second: Box) -> bool:
    """Whether the middle of each lies outside the other."""
    return bool(
        (
            np.abs(first.to_image(_MIDDLE) - second.to_image(_MIDDLE))
            > np.maximum(first.size, second.size) / 2
        ).any()
    )


def _look(
    model: Detector,
    photo: Photo,
    window: Box,
    degrees: float,
    is_final: IsFinal,
    maps: Sequence[Floats] | None = None,
) -> Sighting:
    image = photo.as_input(window)
    detections = (
        model.detect_turned(image, degrees, is_final) if degrees else model.detect(image, maps, is_final)
    )
    seen = model.select(detections)
    in_photo = replace(seen, calibration=None, tips=window.to_image(seen.tips))
    if seen.calibration is None or not shows_board(image, seen.calibration):
        return Sighting(in_photo, window, detections)
    in_photo = replace(in_photo, calibration=window.to_image(seen.calibration))
    off = model.family.degrees_off(seen.calibration)
    return Sighting(in_photo, window, detections, degrees if off is None else off)
