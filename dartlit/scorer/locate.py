"""Looks at a photo, finds the board, crops, and looks again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dartlit.backends.backend import Backend
from dartlit.domain.framing import WHOLE, Box, ring_box, window_for
from dartlit.domain.selection import Sighting
from dartlit.images.photo import Photo
from dartlit.scorer.search import propose_rings
from dartlit.scorer.verify import shows_board

# A photo whose board is within this factor of the usual size counts as cropped, and takes one pass.
_CROPPED_WITHIN = 1.2
# A proposal is rough, and a net that has seen one camera is choosy.
_ZOOMS = (1.0, 1.12, 0.9)


class Located(NamedTuple):
    sighting: Sighting  # in fractions of the whole photo
    window: Box
    ring: Box


def locate(model: Backend, photo: Photo) -> Located | None:
    framing = model.manifest.framing
    for window in _windows(photo, framing):
        if first := _look(model, photo, window):
            if window == WHOLE and np.abs(np.log(first.ring.size / framing.size)).max() < np.log(
                _CROPPED_WITHIN
            ):
                return first
            return _look(model, photo, window_for(first.ring, framing)) or first
    return None


def _windows(photo: Photo, framing: Box) -> Iterator[Box]:
    yield WHOLE
    for ring in propose_rings(photo.pixels):
        for zoom in _ZOOMS:
            yield window_for(
                Box.around(ring.to_image(0.5 + zoom * np.array([[-0.5, -0.5], [0.5, 0.5]]))), framing
            )


def _look(model: Backend, photo: Photo, window: Box) -> Located | None:
    image = photo.as_input(window)
    seen = model.manifest.read_image(image, model.run(image), model.run)
    if seen.calibration is None or not shows_board(image, seen.calibration):
        return None
    calibration = window.to_image(seen.calibration)
    return Located(
        replace(seen, calibration=calibration, tips=window.to_image(seen.tips)), window, ring_box(calibration)
    )
