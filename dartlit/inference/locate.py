"""Looks at a photo, finds the board, crops, and looks again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE, Box, ring_box, window_for
from dartlit.domain.selection import Prediction
from dartlit.inference.detector import Detector
from dartlit.inference.search import propose_rings
from dartlit.inference.verify import shows_board
from dartlit.media.photo import Photo

# A photo whose board is within this factor of the usual size counts as cropped, and takes one pass.
_CROPPED_WITHIN = 1.2
# A proposal is rough, and a net that has seen one camera is choosy.
_ZOOMS = (1.0, 1.12, 0.9)


class Located(NamedTuple):
    prediction: Prediction  # in fractions of the whole photo
    window: Box
    ring: Box
    detections: Detections  # in fractions of the window, those that were not selected too


def locate(model: Detector, photo: Photo) -> Located | None:
    framing = model.manifest.framing
    for window in _windows(photo, framing):
        if first := _look(model, photo, window):
            misfit = np.abs(np.log(first.ring.size / framing.size)).max()
            if window == WHOLE and misfit < np.log(_CROPPED_WITHIN):
                return first
            return _look(model, photo, window_for(first.ring, framing)) or first
    return None


def _windows(photo: Photo, framing: Box) -> Iterator[Box]:
    yield WHOLE
    for ring in propose_rings(photo.pixels):
        for zoom in _ZOOMS:
            zoomed = Box.around(ring.to_image(0.5 + zoom * np.array([[-0.5, -0.5], [0.5, 0.5]])))
            yield window_for(zoomed, framing)


def _look(model: Detector, photo: Photo, window: Box) -> Located | None:
    image = photo.as_input(window)
    detections = model.detect(image)
    seen = model.select(detections)
    if seen.calibration is None or not shows_board(image, seen.calibration):
        return None
    calibration = window.to_image(seen.calibration)
    in_photo = replace(seen, calibration=calibration, tips=window.to_image(seen.tips))
    return Located(in_photo, window, ring_box(calibration), detections)
