"""Only the darts that an earlier picture lacks."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import DART, Detections
from dartlit.inference.alignment import align
from dartlit.inference.detector import Detector
from dartlit.inference.locate import Located
from dartlit.media.photo import Photo

# As shares of the image's side. A dart's point hardly shows, so its barrel must lie within reach of the tip.
_REACH, _LEAST_CHANGE, _SAME_TIP = 0.035, 0.006, 0.008
# Of the range from the board's black to its white.
_LEAST_CONTRAST = 0.07


def keep_new_darts(model: Detector, photo: Photo, earlier: Photo, located: Located) -> Located:
    """The board stays as it was found in the one photo."""
    image, seen = photo.as_input(located.window), located.prediction
    before = align(earlier.as_input(located.window), image)
    if before is None:
        return located._replace(prediction=seen.warned("before_unaligned"))
    detections = detect_new(model, image, before, located.detections)
    new = model.select(detections)
    warnings = (*(code for code in seen.warnings if code != "more_darts"), *new.warnings)
    seen = replace(
        seen, tips=located.window.to_image(new.tips), confidences=new.confidences, warnings=warnings
    )
    return located._replace(prediction=seen, detections=detections)


def detect_new(model: Detector, image: Pixels, before: Pixels, alone: Detections | None = None) -> Detections:
    """`before` is aligned. `alone` is what the image shows by itself, where that is known."""
    if model.manifest.input.before:
        return model.detect(cv2.merge([image, before]))
    return _where_changed(model, model.detect(image) if alone is None else alone, image, before)


def _where_changed(model: Detector, detections: Detections, image: Pixels, before: Pixels) -> Detections:
    """For a net that takes one picture. A new dart may cross an old tip, so those it saw before are old."""
    old_tips = model.select(model.decode(model.run(before))).tips
    is_old = (np.linalg.norm(detections.xy[:, None] - old_tips, axis=2) < _SAME_TIP).any(axis=1)
    return detections[(detections.classes != DART) | (_near_change(detections.xy, image, before) & ~is_old)]


def _near_change(xy: Floats, image: Pixels, before: Pixels) -> NDArray[np.bool_]:
    size, slack = len(image), np.ones((3, 3), np.uint8)
    image, before = (cv2.GaussianBlur(picture, (5, 5), 0) for picture in (image, before))
    # What a slip of one pixel does not explain.
    beyond = np.maximum(
        cv2.subtract(image, cv2.dilate(before, slack)), cv2.subtract(cv2.erode(before, slack), image)
    )
    black, white = np.percentile(image[::8, ::8], (5, 95))
    changed = (beyond.max(axis=2) > _LEAST_CONTRAST * (white - black)).astype(np.float32)
    around = cv2.boxFilter(changed, -1, (2 * round(_REACH * size) + 1,) * 2, normalize=False)
    x, y = (xy * size).clip(0, size - 1).astype(int).T
    return np.asarray(around[y, x] >= (_LEAST_CHANGE * size) ** 2)
