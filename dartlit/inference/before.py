"""Only the darts that an earlier picture lacks."""

from dataclasses import replace

from dartlit.inference.alignment import align
from dartlit.inference.changes import changes_between
from dartlit.inference.detector import Detector
from dartlit.inference.locate import Sighting
from dartlit.media.photo import Photo, as_photo


def keep_new_darts(model: Detector, photo: Photo, earlier: Photo, located: Sighting) -> Sighting:
    """The board stays as it was found in the one photo."""
    image, seen = photo.as_input(located.window), located.prediction
    before = align(as_photo(earlier, len(image)).as_input(located.window), image)
    if before is None or seen.calibration is None:
        return located._replace(prediction=seen.warned("before_unaligned"))
    came = changes_between(model, image, before, located.window.from_image(seen.calibration)).came
    new = model.select(came)
    warnings = (*(code for code in seen.warnings if code != "more_darts"), *new.warnings)
    seen = replace(
        seen, tips=located.window.to_image(new.tips), confidences=new.confidences, warnings=warnings
    )
    return located._replace(prediction=seen, detections=came)
