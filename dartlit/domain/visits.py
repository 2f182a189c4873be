"""From what the cameras see in a settled picture to throws and takeouts. It knows no pixel and no clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.fusion import Measurement, evidence_of, fuse, group_by_dart

DARTS_A_VISIT = 3
# A throw needs an evidence of 1, and this much more for each further camera.
# One camera can outweigh one other, but not two.
_A_FURTHER_CAMERA = 0.85
# A late camera's tip is that of a scored dart within this distance.
_SAME_DART_MM = 15.0


class Observation(NamedTuple):
    """Of one camera. One that is blocked or unplugged gives none."""

    changed: bool
    tips: Sequence[Measurement] = ()
    # Whether each dart still stands, by its serial number, for those that the camera can tell.
    standing: Mapping[int, bool] = {}
    # Whether a hand may have been at the board since the camera's last observation.
    was_touched: bool = True


@dataclass
class Throw:
    serial: int
    visit: int
    dart: int
    xy_mm: Floats
    confidence: float
    measurements: list[Measurement]
    # The cameras whose picture has shown its arrival, whether or not they found its tip.
    witnesses: set[int] = field(default_factory=set)
    has_fallen: bool = False

    def seen_by(self, camera: int) -> Floats:
        """Where that camera put it, or else where all did."""
        return next((own.xy_mm for own in self.measurements if own.camera == camera), self.xy_mm)


class Fall(NamedTuple):
    throw: Throw


class Takeout(NamedTuple):
    visit: int
    throws: list[Throw]


class Visits:
    def __init__(self) -> None:
        self.throws: list[Throw] = []  # of this visit
        self._visit, self._serial = 1, 0

    def update(self, observations: Mapping[int, Observation]) -> list[Throw | Fall | Takeout]:
        changed = {camera for camera, seen in observations.items() if seen.changed}
        tips = [tip for seen in observations.values() for tip in seen.tips]
        fates = [_stands(throw, observations) for throw in self.throws]
        cleared = False in fates and True not in fates and not _most_see_a_dart(observations)
        groups = [group for group in group_by_dart(tips) if cleared or not self._is_late(group)]
        new = _believed(groups, observations)
        for throw in self.throws:
            throw.witnesses |= changed
        events: list[Throw | Fall | Takeout] = []
        # A dart that is left behind must not hold up the next visit.
        pulled = [
            fate is False and not throw.has_fallen for throw, fate in zip(self.throws, fates, strict=True)
        ]
        over = sum(pulled) > fates.count(True) or (any(pulled) and len(fates) >= DARTS_A_VISIT)
        if cleared or (new and over):
            events.append(Takeout(self._visit, self.throws))
            self._visit, self.throws = self._visit + 1, []
        elif new or not any(seen.was_touched for seen in observations.values() if seen.changed):
            for throw in compress(self.throws, pulled):
                throw.has_fallen = True
                events.append(Fall(throw))
        for group in new:
            self._serial += 1
            confidence = 1 - float(np.prod([1 - own.confidence for own in group]))
            place = self._serial, self._visit, len(self.throws) + 1
            self.throws.append(Throw(*place, fuse(group), confidence, group, set(changed)))
            events.append(self.throws[-1])
        return events

    def _is_late(self, group: list[Measurement]) -> bool:
        """Whether these cameras see only now a dart that others saw. It then gets their measurements."""
        cameras, xy_mm = {own.camera for own in group}, fuse(group)
        for throw in self.throws:
            if not cameras & throw.witnesses and np.linalg.norm(throw.xy_mm - xy_mm) < _SAME_DART_MM:
                throw.measurements += group
                return True
        return False


def _stands(throw: Throw, observations: Mapping[int, Observation]) -> bool | None:
    """A tie counts as gone: a camera that is frozen or late says that it stands."""
    votes = [seen.standing[throw.serial] for seen in observations.values() if throw.serial in seen.standing]
    return 2 * sum(votes) > len(votes) if votes else None


def _most_see_a_dart(observations: Mapping[int, Observation]) -> bool:
    """In a tight group, each camera may take the last dart for another one."""
    votes = [any(seen.standing.values()) for seen in observations.values() if seen.standing]
    return 2 * sum(votes) > len(votes)


def _believed(
    groups: list[list[Measurement]], observations: Mapping[int, Observation]
) -> list[list[Measurement]]:
    """Cameras that disagree on one dart's place must not make two of it: one of them must see both."""
    needed = 1 + _A_FURTHER_CAMERA * (len(observations) - 1)
    if not groups or sum(min(own.evidence, 1 + _A_FURTHER_CAMERA) for own in groups[0]) < needed:
        return []
    first = {own.camera for own in groups[0] if own.evidence >= 1}
    return groups[:1] + [
        group
        for group in groups[1:]
        if evidence_of(group) >= len(observations)
        and any(own.camera in first and own.evidence >= 1 for own in group)
    ]
