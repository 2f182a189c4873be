"""Which of the tips that the net calls new are throws. A knocked dart looks much like a new one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Bools, Floats
from dartlit.domain.detections import Detections
from dartlit.domain.fusion import Measurement
from dartlit.domain.outcomes import match_tips
from dartlit.domain.projection import Projection
from dartlit.inference.changes import BESIDE, Changes, is_near

# The growth of the picture, as `BareBoard` measures it, when a dart is knocked and when one is thrown.
_KNOCKED, _THROWN = 0.0, 0.3
# Darts land one at a time, so in a video a tip needs this confidence unless it is the one that has landed.
_BEYOND_DOUBT = 0.85
# That one needs the usual confidence after a change of so few pixels, and a share of it after so many.
_FEW_PIXELS, _A_DARTS_PIXELS, _LENIENT = 60, 200, 0.3
# In a still it needs this share.
_LENIENT_IN_A_STILL = 0.6


class Arrivals(NamedTuple):
    tips: Detections
    needed: Floats  # for each, the confidence at which this camera by itself would score it

    @property
    def believed_xy(self) -> Floats:
        return self.tips.xy[self.tips.confidences >= self.needed]

    def measured(self, camera: int, projection: Projection) -> list[Measurement]:
        confidences = self.tips.confidences.tolist()
        return [
            Measurement(camera, *_on_board(xy, covariance, projection), confidence, confidence / needed)
            for xy, covariance, confidence, needed in zip(
                self.tips.xy, self.tips.spreads(), confidences, self.needed.tolist(), strict=True
            )
        ]


def arrivals(changes: Changes, known: Floats, growth: float | None, usual: float) -> Arrivals:
    """`known` are the tips of the darts that stood. `growth` is None for a still."""
    if not len(changes.came):
        return Arrivals(changes.came, np.empty(0))
    beside = np.array([is_near(xy, known, BESIDE) for xy in changes.came.xy])
    came = _backed(changes.came, changes.present, ~beside)
    doubted = usual if growth is None else max(_BEYOND_DOUBT, usual)
    needed, likeliest = np.where(beside, np.inf, doubted), np.argmax(came.confidences)
    if growth is None:
        needed[likeliest] = _LENIENT_IN_A_STILL * usual
    else:
        share = np.interp(len(changes.differing), [_FEW_PIXELS, _A_DARTS_PIXELS], [1, _LENIENT])
        needed[likeliest] = np.interp(growth, [_KNOCKED, _THROWN], [doubted, share * usual])
    return Arrivals(came, needed)


def _backed(came: Detections, present: Detections, may_gain: Bools) -> Detections:
    """In real photos, the net is often surer that a dart is there than that it is new."""
    confidences = came.confidences.copy()
    for new, tip in match_tips(came.xy, present.xy, BESIDE):
        if may_gain[new]:
            confidences[new] = max(confidences[new], np.sqrt(confidences[new] * present.confidences[tip]))
    return replace(came, confidences=confidences)


def _on_board(xy: Floats, covariance: Floats, projection: Projection) -> tuple[Floats, Floats]:
    """A tip and its precision. A pixel spans more of the board along the line of sight."""
    step, xy_mm = 1e-3, projection.to_board(xy)
    jacobian = (projection.to_board(xy + step * np.eye(2)) - xy_mm).T / step
    return xy_mm, np.linalg.inv(jacobian @ covariance @ jacobian.T)
