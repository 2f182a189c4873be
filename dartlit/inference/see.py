"""The one way from a picture, or a pair, to a board and its darts. Validation and every command take it."""

from collections.abc import Sequence
from dataclasses import replace

from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.orientation import Turn
from dartlit.domain.projection import Lens
from dartlit.inference.before import keep_new_darts
from dartlit.inference.calibrate import calibrate
from dartlit.inference.detector import Detector
from dartlit.inference.locate import Sighting, locate
from dartlit.inference.orient import orient
from dartlit.media.photo import Photo, as_photo


def see(
    model: Detector,
    photo: Photo,
    cropped: bool = False,
    before: Photo | None = None,
    maps: Sequence[Floats] | None = None,
) -> Sighting:
    """A photo that is known to be `cropped` to its board is not searched, and its lens is not fitted.

    With the picture `before`, only the darts that it lacks are kept. `maps` are the net's for the whole
    photo, where that has been through it already.
    """
    photo = as_photo(photo, model.manifest.input.size)
    found = locate(model, photo, cropped, maps)
    seen = found.prediction
    if seen.calibration is None:
        return found
    seen = replace(seen, calibration=Turn(0, model.manifest.mirrored).of(seen.calibration))
    # The whole photo, which may hold more of the number ring than the window does.
    seen = orient(seen, photo.pixels, model.twenty_degrees, found.degrees_off)
    seen = replace(seen, board=model.board or STANDARD_BOARD, lens=Lens.of(photo.size))
    if not cropped and seen.projection:
        fitted = calibrate(photo.pixels, seen.projection, measure_rings=model.board is None)
        seen = replace(seen, calibration=fitted.calibration, board=fitted.board, lens=fitted.lens)
    found = found._replace(prediction=seen)
    return keep_new_darts(model, photo, before, found) if before else found
