"""What has changed between two aligned pictures: which darts came and went, and what is covered."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import DART, Detections
from dartlit.domain.framing import WHOLE, Box
from dartlit.inference.detector import Detector
from dartlit.inference.difference import board_mask, differing, thumbnail

# As shares of the side: how far from a tip lie another sighting of it, its dart's front, and its change.
SAME_TIP, BESIDE, REACH = 0.01, 0.02, 0.05
# Around a change, the net needs to see this much.
_CONTEXT = 0.07


class Changes(NamedTuple):
    """Tips are in fractions of the picture, with those that are too unsure to score."""

    came: Detections
    present: Detections  # all, old and new, with the board's points where the net saw all of it
    went: Detections  # places along the fronts of darts that are gone
    covered: Floats  # a square map of the chance that something hides the board
    differing: Floats

    def differs_near(self, xy: Floats) -> bool:
        return is_near(xy, self.differing, REACH)

    def went_from(self, xy: Floats) -> bool:
        return is_near(xy, self.went.xy[self.went.confidences > 0.5], BESIDE)


def changes_between(
    model: Detector, image: Pixels, before: Pixels, calibration: Floats, whole: bool = True
) -> Changes:
    """Without `whole`, the net sees only the part that differs."""
    now, then = (thumbnail(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)) for picture in (image, before))
    places = differing(now, then, board_mask(calibration))
    nothing = Detections.of_darts(np.empty((0, 2)), np.empty(0))
    changes = Changes(nothing, nothing, nothing, np.zeros((1, 1)), places)
    if not (whole or len(places)):
        return changes
    if not model.manifest.input.before:
        present = model.detect(image)
        return _by_comparing(model, before, changes._replace(came=present, present=present))
    part = WHOLE if whole else Box.around(np.vstack([places - _CONTEXT, places + _CONTEXT]))
    pair = cv2.merge([image, before])
    maps, count = model.run_pair(pair, part), len(model.coder.outputs)
    present, came = model.decode(maps[:count]), model.detect_new(pair, maps)
    changes = changes._replace(came=tips_among(model, came), present=present)
    if learnt := model.coder.decode_changes(maps[2 * count :]):
        return changes._replace(went=learnt[0], covered=learnt[1])
    return _by_comparing(model, before, changes)


def tips_among(model: Detector, detections: Detections) -> Detections:
    """After NMS, the most confident first, and also those under the model's threshold."""
    usual = model.manifest.selection
    lenient = replace(usual, dart_confidence=usual.least_confidence)
    return lenient.keep(detections[detections.classes == DART], model.coder.overlaps)


def _by_comparing(model: Detector, before: Pixels, changes: Changes) -> Changes:
    """For a net that is not taught what went. A tip in one picture alone counts, where the two differ."""
    old, present = (tips_among(model, own) for own in (model.decode(model.run(before)), changes.present))

    def only_in(tips: Detections, others: Detections) -> Detections:
        sure = others.xy[others.confidences >= model.manifest.selection.dart_confidence / 2]
        is_kept = [changes.differs_near(xy) and not is_near(xy, sure, SAME_TIP) for xy in tips.xy]
        return tips[np.array(is_kept, bool)]

    return changes._replace(came=only_in(tips_among(model, changes.came), old), went=only_in(old, present))


def is_near(xy: Floats, others: Floats, reach: float) -> bool:
    return bool((np.linalg.norm(others - xy, axis=1) < reach).any())
