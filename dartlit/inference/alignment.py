"""Lays an earlier picture over a later one, in place and in light."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import in_fractions, in_pixels, project
from dartlit.media.levels import quantiles

# The sides at which the warp is refined, coarse to fine.
_SIDES = (80, 160, 320)
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)
# Two pictures of one board correlate above 0.95 with three darts between them.
_LEAST_CORRELATION = 0.85
# The light is compared in this many cells a side, by medians over more of them than a flight covers.
_CELLS, _MEDIAN_CELLS = 40, 17
_SAMPLES = 4 * _CELLS
_ALIKE = 0.85
# A warp that moves these by less than this share of the side would only blur the picture.
_CORNERS, _STILL = np.array([[0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]]), 0.0004


def align(before: Pixels, image: Pixels) -> Pixels | None:
    """`before` as it would look from the place and in the light of `image`, or None where it cannot."""
    warp = find_warp(before, image)
    return None if warp is None else lay_over(before, warp, image)


def lay_over(before: Pixels, warp: Floats, image: Pixels) -> Pixels:
    """`warp` is from fractions of `image` to `before`'s."""
    moved = moved_onto(before, warp, image)
    return Lighting.between(moved, image).apply(moved)


def moved_onto(before: Pixels, warp: Floats, ground: Pixels) -> Pixels:
    """What the earlier picture does not show is taken from `ground`, and so counts as unchanged."""
    if np.abs(project(warp, _CORNERS) - _CORNERS).max() < _STILL:
        return before
    flags, warp_px = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, in_pixels(warp, len(ground))
    return cv2.warpPerspective(
        before, warp_px, ground.shape[:2], ground.copy(), flags, cv2.BORDER_TRANSPARENT
    )


def median_picture(pictures: Sequence[Pixels]) -> Pixels:
    """Of aligned ones, in the light of the first. It lacks what only a few of them show."""
    alike, middle = [Lighting.between(own, pictures[0]).apply(own) for own in pictures], len(pictures) // 2
    return np.partition(np.stack(alike, axis=-1), middle)[..., middle].copy()


def find_warp(before: Pixels, image: Pixels) -> Floats | None:
    """The homography from fractions of `image` to `before`'s, by enhanced correlation (ECC)."""
    before, image = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (before, image))
    warp: Floats = np.eye(3)
    for side in _SIDES:
        small, earlier = (
            cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
            for grey in (image, before)
        )
        if side == _SIDES[0]:
            warp[:2, 2] = np.divide(cv2.phaseCorrelate(small.copy(), earlier.copy())[0], side)
        start = in_pixels(warp, side).astype(np.float32)
        try:
            correlation, found = cv2.findTransformECC(
                small, earlier, start / start[2, 2], cv2.MOTION_HOMOGRAPHY, _STEPS
            )
        except cv2.error:  # it does not converge
            return None
        warp = in_fractions(found.astype(float), side)
    return warp if correlation >= _LEAST_CORRELATION else None


class Lighting(NamedTuple):
    """From the light of one picture to that of another."""

    curves: Pixels
    gain: Pixels  # in 128ths

    @classmethod
    def between(cls, before: Pixels, image: Pixels) -> Self:
        curves = _match_histograms(before, image)
        old, new = (cv2.resize(own, (_SAMPLES, _SAMPLES)) for own in (before, image))
        gain = _match_shading(cv2.LUT(old, curves), new)
        return cls(curves, cv2.resize(gain, image.shape[:2]))

    def apply(self, picture: Pixels) -> Pixels:
        return cv2.multiply(cv2.LUT(picture, self.curves), self.gain, scale=1 / 128)


def _match_histograms(before: Pixels, image: Pixels) -> Pixels:
    """A table that undoes a change of exposure, white balance or tone curve."""
    samples = [picture[::7, ::7].reshape(-1, 3) for picture in (before, image)]
    misses = np.maximum.reduce([*cv2.absdiff(cv2.LUT(samples[0][None], _curves(*samples))[0], samples[1]).T])
    # Again, without the pixels that an arm or a shadow changes.
    alike = misses <= quantiles(misses, _ALIKE)
    return _curves(samples[0][alike], samples[1][alike])


def _curves(before: Pixels, image: Pixels) -> Pixels:
    # Not the extremes, which may be a dart's.
    shares = np.linspace(0.03, 0.97, 12)
    old, new = ([quantiles(channel, shares) for channel in samples.T] for samples in (before, image))
    curves = [
        np.interp(
            np.arange(256),
            [-255, *source, 510],
            [target[0] - source[0] - 255, *target, target[-1] - source[-1] + 510],
        )
        for source, target in zip(old, new, strict=True)
    ]
    return np.asarray(np.column_stack(curves).round().clip(0, 255), np.uint8)[None]


def _match_shading(before: Pixels, image: Pixels) -> Pixels:
    """A gain for each cell, which undoes broad shadows."""
    old, new = (
        cv2.resize(own, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA) + 8.0 for own in (before, image)
    )
    gain = (128 * new / old).round().clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.medianBlur(gain, _MEDIAN_CELLS))
