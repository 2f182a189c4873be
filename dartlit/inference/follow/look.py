"""One settled picture against the last: which darts are new, and which of the scored ones still stand."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.framing import WHOLE, Box
from dartlit.inference import change
from dartlit.inference.before import detect_new
from dartlit.inference.change import LEAST_PIXELS, NEAR_TIP, REACH, SAME_TIP, Blob, area
from dartlit.inference.detector import Detector
from dartlit.inference.follow.backdrop import Backdrop, Footprint
from dartlit.inference.follow.new_tips import NewTip, TipFinder, candidates_in
from dartlit.inference.follow.occlusion import arm_in, edge_change

# The share of its footprint that a dart which stands still fills.
_FILLED = 0.35
# As a share of the side: a tip this far from something thick is a dart's with its flight, and no finger.
_BEYOND_FINGERS = 0.17
# How far from its change a tip may be, and a little more.
_CONTEXT = REACH + 0.03


class Look(NamedTuple):
    calibration: Floats | None
    tips: list[NewTip]
    standing: dict[int, bool]
    stirred: Pixels = change.NOTHING
    shows_arm: bool = False


def first_look(model: Detector, image: Pixels) -> Look:
    """With no picture before, every dart is new."""
    seen = model.select(model.detect(image))
    needed = model.manifest.selection.dart_confidence
    pairs = zip(seen.tips, seen.confidences.tolist(), strict=True)
    return Look(
        seen.calibration, [NewTip(Footprint(xy, change.NOTHING), own, own / needed) for xy, own in pairs], {}
    )


def look(model: Detector, image: Pixels, backdrop: Backdrop, calibration: Floats, fits_board: bool) -> Look:
    """`backdrop` is laid over the image already. Without `fits_board`, the net sees only what has changed."""
    small, earlier, footprints = change.shrink(image), change.shrink(backdrop.before), backdrop.footprints
    news = change.compare(small, earlier, calibration)
    foreground = _foreground(small, earlier, backdrop, news.stirred, calibration)
    known = {serial: own for serial, own in footprints.items() if own.mask.any()}
    vacated = {serial for serial, own in known.items() if _filled(own, foreground) < _FILLED}
    before, refilled = backdrop.before, set[int]()
    if vacated and all(_share(known[own].mask, news.stirred) > _FILLED for own in known.keys() - vacated):
        # A new dart may stand where an old one did.
        refilled = known.keys() - vacated
        vacated, before, earlier = set(known), backdrop.bare, backdrop.small_bare
        news = change.compare(small, earlier, calibration)
    edges = edge_change(small, earlier)
    finder = TipFinder(model, news, footprints, vacated, refilled, calibration, edges)
    detections = detect_new(model, image, before, part=WHOLE if fits_board else _around(finder.blobs))
    tips, knocked = finder.find(detections)
    if footprints and finder.arrival and not any(tip.is_sure(model) for tip in tips):
        # Without the darts around it, the net may know it.
        lone_dart = backdrop.with_only(finder.arrival.mask, image)
        alone, _ = finder.find(detect_new(model, lone_dart, backdrop.bare, part=_around([finder.arrival])))
        tips = max(tips, alone, key=lambda own: own[0].confidence if own else -1)

    standing = {}
    for serial, old in footprints.items():
        if not old.mask.any():
            stands = _first_dart_stands(model, image, old.tip, news.shown | news.went, tips)
        else:
            has_sagged = _has_sagged(old, foreground, tips) and edges.balance_in(old.reach) >= 0
            stands = serial in knocked or serial not in vacated or has_sagged
        if stands is not None:
            standing[serial] = stands
    arm = arm_in(news.shown, small, earlier, calibration)
    is_flight = any(
        tip.is_sure(model) and not (arm & change.disc_mask(tip.footprint.tip, _BEYOND_FINGERS)).any()
        for tip in tips[:1]
    )
    return Look(
        model.select(detections).calibration if fits_board else None,
        tips,
        standing,
        news.shown | news.went,
        bool(arm.any()) and not is_flight,
    )


def _foreground(
    small: Pixels, earlier: Pixels, backdrop: Backdrop, stirred: Pixels, calibration: Floats
) -> Pixels:
    """What stands before the bare board. It matters only where darts have been scored."""
    if not backdrop.footprints:
        return change.NOTHING
    bare = backdrop.small_bare
    # Light that is matched badly must not pass for a dart that stays.
    is_bare = stirred & (2 * _distance(small, bare) < _distance(small, earlier))
    return np.asarray(change.compare(small, bare, calibration).shown & (1 - is_bare))


def _around(blobs: list[Blob]) -> Box:
    """All that the net needs to see of a dart whose change is among the blobs."""
    xy = np.vstack([blob.xy for blob in blobs]) if blobs else np.full((1, 2), 0.5)
    return Box.around(np.vstack([xy.min(axis=0) - _CONTEXT, xy.max(axis=0) + _CONTEXT]))


def _filled(footprint: Footprint, foreground: Pixels) -> float:
    core = footprint.core if area(footprint.core) >= LEAST_PIXELS else footprint.mask
    return _share(core, change.grow(foreground, 1))


def _share(part: Pixels, mask: Pixels) -> float:
    return area(part & mask) / area(part)


def _distance(image: Pixels, other: Pixels) -> Floats:
    return np.asarray(cv2.absdiff(image, other) @ np.ones(3, np.float32))


def _is_under_new_dart(place: Pixels, tips: list[NewTip]) -> bool:
    return any(tip.evidence >= 1 and (tip.footprint.mask & place).any() for tip in tips)


def _has_sagged(old: Footprint, foreground: Pixels, tips: list[NewTip]) -> bool:
    near = change.disc_mask(old.tip, NEAR_TIP)
    return area(foreground & near) > max(area(old.core) / 2, LEAST_PIXELS) and not _is_under_new_dart(
        near, tips
    )


def _first_dart_stands(
    model: Detector, image: Pixels, xy: Floats, changed: Pixels, tips: list[NewTip]
) -> bool | None:
    """The board under it was never seen."""
    if area(changed & change.disc_mask(xy, REACH)) < LEAST_PIXELS:
        return True
    alone = candidates_in(model, model.decode(model.run(image)))
    if (np.linalg.norm(alone.xy - xy, axis=1) < SAME_TIP).any():
        return True
    return None if _is_under_new_dart(change.disc_mask(xy, SAME_TIP), tips) else False
