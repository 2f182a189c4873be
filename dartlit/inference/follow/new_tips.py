"""Weighs the tips that a net proposes against what changed in the picture."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.detections import DART, Detections
from dartlit.inference import change
from dartlit.inference.change import LEAST_PIXELS, REACH, SAME_TIP, Blob, Change, area
from dartlit.inference.detector import Detector
from dartlit.inference.follow.backdrop import Footprint
from dartlit.inference.follow.occlusion import DART_EDGES, EdgeChange

# As a share of the side, and in pixels of a mask.
_DART_LENGTH, _DART_PIXELS, _PART_PIXELS = 0.3, (50, 5000), 20
# The weight of a tip that may be another dart's flight, or part of one that was knocked.
_SUSPECT = 0.62
# A knocked dart leaves as much as it covers, within this many pixels. A new one leaves under this share.
_KNOCK_PX, _MOST_WENT = 20, 0.75
# To be a dart by its shape alone.
_SMALL_PIXELS = 1500
_CLEAR_PIXELS, _CLEAR_MOST_WENT, _CLEAR_SLENDER, _CLEAR_RADIUS_MM = 120, 0.6, 1.3, 190.0
# A model's own threshold is for photos, which hold darts. Most changes of the picture are none.
_LEAST_SURE = 0.45


class NewTip(NamedTuple):
    footprint: Footprint
    confidence: float
    evidence: float

    def is_sure(self, model: Detector) -> bool:
        return self.confidence >= sure_confidence(model)


def sure_confidence(model: Detector) -> float:
    return max(model.manifest.selection.dart_confidence, _LEAST_SURE)


def candidates_in(model: Detector, detections: Detections) -> Detections:
    """Also those under the model's threshold, which count where the picture speaks for them."""
    usual = model.manifest.selection
    kept = replace(usual, dart_confidence=usual.least_confidence).keep(detections, model.coder.overlaps)
    return kept[kept.classes == DART]


class TipFinder:
    def __init__(
        self,
        model: Detector,
        news: Change,
        scored: Mapping[int, Footprint],
        vacated: Set[int],
        refilled: Set[int],
        calibration: Floats,
        edges: EdgeChange,
    ) -> None:
        """`vacated` are the scored darts that are no longer where they were, or may be.

        Of those, the `refilled` have something in their place: themselves, or a new dart.
        """
        self._model, self._news, self._scored, self._vacated = model, news, scored, vacated
        self._refilled, self._edges = refilled, edges
        self.blobs = change.blobs_in(news.shown, LEAST_PIXELS)
        self._face = change.board_mask(calibration, _CLEAR_RADIUS_MM)
        # As when an arm or a shadow has left.
        self._messy = max(area(news.shown), area(news.went)) > _DART_PIXELS[1]
        self.arrival = None if self._messy or not self.blobs else self._arrival()

    def find(self, detections: Detections) -> tuple[list[NewTip], set[int]]:
        """The new tips, the likeliest first, and the scored darts that only lean another way."""
        found = candidates_in(self._model, detections)
        found = found[
            np.array([bool(self._blobs_at(xy)) and self._news.may_hold_dart_at(xy) for xy in found.xy], bool)
        ]
        knocked = self._knocked(found)
        found = found[np.setdiff1d(np.arange(len(found)), list(knocked.values()))]
        found = self._off_flights(found)
        tips: list[NewTip] = []
        for xy, confidence in zip(found.xy, found.confidences.tolist(), strict=True):
            blobs = self._blobs_at(xy)
            evidence = confidence / sure_confidence(self._model)
            evidence *= _SUSPECT if self._is_suspect(xy, blobs[0], tips) else 1
            mask = np.bitwise_or.reduce([blob.mask for blob in blobs])
            tips.append(NewTip(Footprint(xy, mask), confidence, evidence))
        if self.arrival and not (self._vacated and knocked):
            tips = self._with_arrival(tips, self.arrival)
        return tips, set(knocked)

    def _arrival(self) -> Blob | None:
        """Something of a dart's size that has come, while little else has changed."""
        largest, *others = self.blobs
        # A dark shaft on black leaves the flight apart from the barrel.
        parts = [
            own
            for own in others
            if len(own.xy) >= _PART_PIXELS and largest.distance_to(own.xy.mean(axis=0)) < _DART_LENGTH
        ]
        mask = np.bitwise_or.reduce([own.mask for own in (largest, *parts)])
        whole = Blob(mask, change.places_in(mask))
        has_edges = area(change.grow(mask, 1) & self._edges.new) >= DART_EDGES
        return (
            whole if has_edges and self._has_come(whole) and 2 * area(mask) > area(self._news.shown) else None
        )

    def _blobs_at(self, xy: Floats) -> list[Blob]:
        return [blob for blob in self.blobs if blob.distance_to(xy) < REACH]

    def _off_flights(self, found: Detections) -> Detections:
        """A net can take a flight's corner for a tip. The dart's other end is then the better guess."""
        xy, confidences = found.xy.copy(), found.confidences.copy()
        for index, place in enumerate(found.xy):
            if change.is_at_flight(blob := self._blobs_at(place)[0], place):
                confidences[index] *= _SUSPECT
                if found.confidences[index] < sure_confidence(self._model):
                    xy[index], confidences[index] = change.thin_end(blob), 0
        return Detections(xy, confidences, found.classes).most_confident_first()

    def _has_come(self, blob: Blob, least: int = _DART_PIXELS[0], most_went: float = _MOST_WENT) -> bool:
        came = area(blob.mask & self._news.came)
        near = change.grow(blob.mask, _KNOCK_PX)
        if len(blob.xy) / 2 <= came and area(near & self._news.went) <= most_went * (came - least):
            return True
        # The surround does not repeat, so there only the edges tell what came from what went.
        return len(blob.xy) >= least and self._edges.balance_in(near) > 0

    def _knocked(self, found: Detections) -> dict[int, int]:
        """For each such dart, the candidate that is its own tip again."""
        knocked = {}
        for serial, old in self._scored.items():
            same = np.flatnonzero(np.linalg.norm(found.xy - old.tip, axis=1) < SAME_TIP)
            if serial in self._vacated:
                is_new = len(self._vacated) > 1 and serial not in self._refilled
            else:  # two tips can touch
                is_new = bool(self.arrival) and not self._vacated and len(found) == len(same)
            if len(same) and not is_new:
                knocked[serial] = int(same[0])
        return knocked

    def _is_suspect(self, xy: Floats, blob: Blob, better: list[NewTip]) -> bool:
        if self._messy:
            return True
        for first in better[:1]:
            pixels = change.places_in(first.footprint.mask)
            across = abs(np.linalg.det([change.axis_of(pixels)[0], xy - pixels.mean(axis=0)]))
            if (first.footprint.mask & blob.mask).any() or across < REACH or not self._has_come(blob):
                return True
        stirred = [own.mask for serial, own in self._scored.items() if serial not in self._vacated]
        return not self._has_come(blob) and any(
            (change.grow(mask, _KNOCK_PX) & blob.mask).any() for mask in stirred
        )

    def _with_arrival(self, tips: list[NewTip], arrival: Blob) -> list[NewTip]:
        """The best tip at it is believed, however unsure the net is. With none, its shape must do."""
        if tips and arrival.distance_to(tips[0].footprint.tip) < _DART_LENGTH:
            (xy, mask), confidence, evidence = tips[0]
            return [NewTip(Footprint(xy, mask | arrival.mask), confidence, evidence + 1), *tips[1:]]
        if any(tip.evidence >= 1 for tip in tips):
            return tips
        is_clear = self._has_come(arrival, _CLEAR_PIXELS, _CLEAR_MOST_WENT) and not self._vacated
        # A dart and its hard shadow make no slender shape, but a smaller one than a hand does.
        has_shape = change.axis_of(arrival.xy)[1] > _CLEAR_SLENDER or len(arrival.xy) < _SMALL_PIXELS
        if is_clear and has_shape and area(on_face := arrival.mask & self._face) >= LEAST_PIXELS:
            end = change.thin_end(arrival)
            if not (change.disc_mask(end, SAME_TIP) & on_face).any():
                end = max(change.places_in(on_face), key=lambda xy: np.linalg.norm(xy - end))
            return [NewTip(Footprint(end, arrival.mask), 0.0, 1.0), *tips]
        return tips
