"""Darts that were in the board before the follower began. It reports neither them nor their takeout."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.inference.follow.crops import Crop, look_alike

# A tip that the model finds this near a scored dart is that dart's.
_SAME_DART_MM = 25.0


class Scored(NamedTuple):
    """The darts of a visit that was broken off, and its last pictures."""

    places_mm: Sequence[tuple[float, float]]
    crops: Sequence[Crop]


class _View(NamedTuple):
    crop: Crop
    tips_mm: Floats


class EarlierDarts:
    def __init__(self, find_tips_mm: Callable[[Crop], Floats]) -> None:
        self._find_tips_mm = find_tips_mm
        self.scored: Scored | None = None
        # By camera: its last picture before the first throw, until the board is known to have been cleared.
        self._views: dict[int, _View] = {}
        self._is_cleared = False

    @property
    def may_stand(self) -> bool:
        return not self._is_cleared and any(len(view.tips_mm) for view in self._views.values())

    def look(self, crops: Sequence[Crop]) -> bool:
        """Before a visit's first throw. Returns whether the darts of `scored` have just gone."""
        scored = self.scored
        for crop in crops:
            view = self._views.get(crop.camera)
            is_in_doubt = not self._is_cleared and (view is None or len(view.tips_mm))
            if (is_in_doubt or scored) and not (view and np.array_equal(view.crop.image, crop.image)):
                self._views[crop.camera] = _View(crop, self._find_tips_mm(crop))
        if not (scored and crops) or any(_shows(self._views[crop.camera], scored) for crop in crops):
            return False
        self.scored = None
        return True

    def see_takeout(self, crops: Sequence[Crop]) -> bool:
        """Returns whether the tips that seemed to stand were none: the cleared board looks the same there."""
        views = {camera: view for camera, view in self._views.items() if self.may_stand and len(view.tips_mm)}
        cleared = {crop.camera: crop for crop in crops}
        self.scored, self._views, self._is_cleared = None, {}, True
        return bool(views) and all(
            camera in cleared and look_alike(view.crop, cleared[camera], tip)
            for camera, view in views.items()
            for tip in view.tips_mm
        )


def _shows(view: _View, scored: Scored) -> bool:
    """The model misses some darts, and the light may have changed, so either sign will do."""
    earlier = [crop for crop in scored.crops if crop.camera == view.crop.camera]
    return any(
        (np.linalg.norm(view.tips_mm - place, axis=1) < _SAME_DART_MM).any()
        or any(look_alike(crop, view.crop, place) for crop in earlier)
        for place in scored.places_mm
    )
