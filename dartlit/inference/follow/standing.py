"""One camera's account of which of the visit's darts still stand."""

from collections.abc import Sequence

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.outcomes import match_tips
from dartlit.domain.projection import Projection
from dartlit.domain.visits import Observation, Throw
from dartlit.inference.changes import REACH, SAME_TIP, Changes, is_near
from dartlit.inference.follow.arrivals import arrivals

# Darts are being pulled where the growth of the picture is under this, or in a still, where the net is this
# sure that something went.
_PULLED_GROWTH, _PULLED_CONFIDENCE = -0.5, 0.3
# A known dart is seen again by a tip of this confidence, within this share of the side.
_SEEN, _SEEN_REACH = 0.35, 0.03


class Standing:
    def __init__(self, camera: int) -> None:
        self._camera = camera
        # By serial number. A dart that the camera cannot tell of is left out.
        self.darts: dict[int, bool] = {}

    def observe(
        self,
        changes: Changes,
        growth: float | None,
        left: Floats | None,
        projection: Projection,
        throws: Sequence[Throw],
        usual_confidence: float,
    ) -> Observation:
        """`growth` and `left` are as `BareBoard` measures them.

        The first is None for a still, since anything may have happened between two of those. The second is
        given while darts are pulled.
        """
        if not len(changes.differing):
            return Observation(True, (), self.darts)
        known = [throw for throw in throws if self.darts.get(throw.serial, True)]
        places = projection.to_image(np.reshape([throw.seen_by(self._camera) for throw in known], (-1, 2)))
        new = arrivals(changes, places, growth, usual_confidence)
        seen = _seen_again(places, changes, new.believed_xy)
        for place, (throw, xy) in enumerate(zip(known, places, strict=True)):
            is_bare = left is not None and not is_near(xy, left, REACH)
            has_gone = changes.went_from(xy) or (is_pulling(changes, growth) and changes.differs_near(xy))
            if is_bare or has_gone or place in seen:
                self.darts = self.darts | {throw.serial: place in seen and not is_bare}
        return Observation(True, new.measured(self._camera, projection), self.darts)

    def remember(self, throws: Sequence[Throw]) -> None:
        """Once an observation has been judged: the darts that this camera saw come now stand."""
        self.darts = {
            throw.serial: self.darts.get(throw.serial, True)
            for throw in throws
            if throw.serial in self.darts or any(own.camera == self._camera for own in throw.measurements)
        }


def is_pulling(changes: Changes, growth: float | None) -> bool:
    if growth is None:
        return bool((changes.went.confidences >= _PULLED_CONFIDENCE).any())
    return growth < _PULLED_GROWTH


def _seen_again(places: Floats, changes: Changes, new: Floats) -> set[int]:
    tips = changes.present.xy[changes.present.confidences >= _SEEN]
    old = np.delete(tips, [tip for tip, _ in match_tips(tips, new, SAME_TIP)], axis=0)
    return {place for place, _ in match_tips(places, old, _SEEN_REACH)}
