"""Only the darts that an earlier picture lacks."""

from dataclasses import replace

import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.detections import DART, Detections
from dartlit.domain.framing import WHOLE, Box
from dartlit.inference import change
from dartlit.inference.alignment import align
from dartlit.inference.detector import Detector
from dartlit.inference.locate import Sighting
from dartlit.media.photo import Photo, as_photo


def keep_new_darts(model: Detector, photo: Photo, earlier: Photo, located: Sighting) -> Sighting:
    """The board stays as it was found in the one photo."""
    image, seen = photo.as_input(located.window), located.prediction
    before = align(as_photo(earlier, len(image)).as_input(located.window), image)
    if before is None:
        return located._replace(prediction=seen.warned("before_unaligned"))
    detections = detect_new(model, image, before, located.detections)
    if (calibration := model.select(located.detections).calibration) is not None:
        news = change.compare(change.shrink(image), change.shrink(before), calibration)
        places = zip(detections.xy, detections.classes, strict=True)
        detections = detections[
            np.array([kind != DART or news.may_hold_dart_at(xy) for xy, kind in places], bool)
        ]
    new = model.select(detections)
    warnings = (*(code for code in seen.warnings if code != "more_darts"), *new.warnings)
    seen = replace(
        seen, tips=located.window.to_image(new.tips), confidences=new.confidences, warnings=warnings
    )
    return located._replace(prediction=seen, detections=detections)


def detect_new(
    model: Detector, image: Pixels, before: Pixels, alone: Detections | None = None, part: Box = WHOLE
) -> Detections:
    """`before` is aligned. `alone` is what the image shows by itself, where that is known.

    Only the tips in `part` are wanted. The tips are still to be checked against the change.
    """
    if model.manifest.input.before:
        return model.detect_within(image, before, part)
    detections = model.detect(image) if alone is None else alone
    # A new dart may cross an old tip, so the change alone does not say which are new.
    old_tips = model.select(model.decode(model.run(before))).tips
    is_old = (np.linalg.norm(detections.xy[:, None] - old_tips, axis=2) < change.SAME_TIP).any(axis=1)
    return detections[(detections.classes != DART) | ~is_old]
