"""What the pictures of a shot add to one another."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.curation.teacher.shots import Shot
from dartlit.curation.teacher.views import mean_answer
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import Detections
from dartlit.domain.outcomes import match_tips
from dartlit.inference.alignment import Lighting
from dartlit.inference.changes import is_near
from dartlit.inference.detector import Detector
from dartlit.inference.difference import Thumbnail, board_mask, differing, thumbnail

# As shares of the side: how far a dart's change may begin from its tip, and how far its barrel reaches.
_REACH, _BARREL = 0.04, 0.06
_SAME_DART = 0.014
# What a tip keeps of its confidence in the next picture: where it is seen again or nothing has changed.
_CARRIED = 0.95
# Too little to teach by, and too much to call it background.
_DOUBTED = 0.2
_NOWHERE = np.empty((0, 2))


class Evidence(NamedTuple):
    """Of one picture, in fractions of its crop."""

    tips: Detections
    foreground: Floats  # where it differs from the bare board
    is_known: bool = False  # a person has labelled it


def weigh_shot(
    models: Sequence[Detector], shot: Shot, known: Mapping[Path, Floats], on_photo: Callable[[], None]
) -> list[Evidence]:
    """`known` has the tips that a person has labelled, in fractions of their photos."""
    bare, watched = shot.bare_board(), board_mask(shot.placement.calibration)
    thumbs, evidence = [_thumbnail(picture.crop) for picture in shot.pictures], []
    for picture, thumb in zip(shot.pictures, thumbs, strict=True):
        on_photo()
        if picture.file in known:
            xy = shot.from_photo(picture, known[picture.file])
            evidence.append(Evidence(Detections.of_darts(xy, np.ones(len(xy))), _NOWHERE, is_known=True))
            continue
        lit = None if bare is None else Lighting.between(bare, picture.crop).apply(bare)
        tips, fit = mean_answer(models, picture.crop, lit)
        shot.placement = shot.placement.refined(fit, picture.crop, models[0])
        foreground = _NOWHERE if lit is None else differing(thumb, _thumbnail(lit), watched)
        # A mark that is in every picture is no dart.
        is_dart = [lit is None or is_near(xy, foreground, _REACH) for xy in tips.xy]
        evidence.append(Evidence(tips[np.array(is_dart, bool)], foreground))
    changes = [differing(thumb, earlier, watched) for earlier, thumb in pairwise(thumbs)]
    for step, order in (-1, range(1, len(evidence))), (1, range(len(evidence) - 2, -1, -1)):
        for index in order:
            evidence[index] = _carried(
                evidence[index + step], evidence[index], changes[min(index, index + step)]
            )
    if bare is not None or not changes:
        return evidence
    vouched = np.vstack([*changes, *(own.tips.xy for own in evidence if own.is_known)])
    return [_doubted(own, vouched) for own in evidence]


def _carried(neighbour: Evidence, evidence: Evidence, changed: Floats) -> Evidence:
    """A dart that stands in one picture stands in the next, unless something has changed there."""
    if evidence.is_known:
        return evidence
    theirs, xy, confidences = neighbour.tips, evidence.tips.xy.copy(), evidence.tips.confidences.copy()
    matches, added = dict(match_tips(theirs.xy, xy, _SAME_DART)), []
    for index, (place, confidence) in enumerate(zip(theirs.xy, theirs.confidences, strict=True)):
        if (own := matches.get(index)) is not None:
            odds = np.array([confidences[own], confidence])
            xy[own] = np.average([xy[own], place], axis=0, weights=odds / (1.01 - odds))
            confidences[own] = max(confidences[own], _CARRIED * confidence)
        elif not is_near(place, changed, _BARREL):
            added.append((*place, _CARRIED * confidence))
        elif is_near(place, evidence.foreground, _SAME_DART):
            added.append((*place, min(confidence, _DOUBTED)))
    if neighbour.is_known:
        for own in set(range(len(xy))) - set(matches.values()):
            confidences[own] *= is_near(xy[own], changed, _BARREL)
    table = np.vstack([np.column_stack([xy, confidences]), np.reshape(added, (-1, 3))])
    tips = Detections.of_darts(table[:, :2], table[:, 2])
    return evidence._replace(tips=tips[tips.confidences > 0].most_confident_first())


def _doubted(evidence: Evidence, vouched: Floats) -> Evidence:
    """In a few pictures, what is in all of them may be a mark, or a visit's first dart.

    `vouched` are the places where something changed, or a person labelled a dart.
    """
    tips = evidence.tips
    is_clear = [is_near(xy, vouched, _REACH) for xy in tips.xy]
    confidences = np.where(is_clear, tips.confidences, tips.confidences.clip(max=_DOUBTED))
    return evidence._replace(tips=Detections.of_darts(tips.xy, confidences))


def _thumbnail(crop: Pixels) -> Thumbnail:
    return thumbnail(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY))
