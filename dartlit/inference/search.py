"""Finds where in a wide photo a board may be, with no net.

Straight lines stay straight under perspective, so from any side the twenty wires meet at the bull.
"""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTORS
from dartlit.domain.framing import Box

# The search suits a double ring of radius 45 to 90 px. At the first width, that is a quarter of the frame.
_WIDTHS = (640, 450, 320, 225, 160)
_TALLEST = 4  # in widths
_INNER_RADIUS, _OUTER_RADIUS = 8, 40
_PEAKS_A_WIDTH = 2
_ANGLES = 360
# The sectors' colours hold out to the inside of the double ring.
_RING_OVER_PATTERN = 170 / 160
# Perspective makes one side of the ring longer than the other, but not by this much.
_MOST_LOPSIDED = 1.8


def propose_rings(image: Pixels) -> list[Box]:
    """Boxes that may hold a board's double ring, the likeliest first. One board may give several."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    found: list[tuple[float, Box]] = []
    aspect = image.shape[0] / image.shape[1]
    for width in _WIDTHS:
        size = np.maximum(1, np.round(width * min(1, _TALLEST / aspect) * np.array([1, aspect]))).astype(int)
        grey = cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA)
        # The root evens out a board in the dark and a window in the sun.
        found += _stars(np.sqrt(grey.astype(np.float32)))
    return [ring for _, ring in sorted(found, reverse=True)]


def _stars(grey: Pixels) -> Iterator[tuple[float, Box]]:
    votes = _starness(grey)
    for _ in range(_PEAKS_A_WIDTH):
        _, vote, _, (x, y) = cv2.minMaxLoc(votes)
        cv2.circle(votes, (x, y), _OUTER_RADIUS, (0,), cv2.FILLED)
        reach = _reach(grey, x, y)
        if reach is not None and (reach / np.roll(reach, 2)).max() < _MOST_LOPSIDED:
            right, down, left, up = reach * _RING_OVER_PATTERN
            yield (
                vote,
                Box.around((np.array([[x - left, y - up], [x + right, y + down]]) + 0.5) / grey.shape[::-1]),
            )


@cache
def _star_kernels() -> tuple[Floats, Floats]:
    axis = np.arange(-_OUTER_RADIUS, _OUTER_RADIUS + 1)
    x, y = np.meshgrid(axis, axis)
    radius, doubled = np.hypot(x, y), 2 * np.arctan2(y, x)
    ring = (radius >= _INNER_RADIUS / 2) & (radius <= _OUTER_RADIUS)
    weight = -1 * ring / np.maximum(radius, 1)
    return (weight * np.cos(doubled)).astype(np.float32), (weight * np.sin(doubled)).astype(np.float32)


def _starness(grey: Pixels) -> Pixels:
    """At each pixel, how much the edges around it point at it. Angles are doubled: an edge has no sign."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.8)
    dx, dy = cv2.Scharr(smooth, cv2.CV_32F, 1, 0) / 32, cv2.Scharr(smooth, cv2.CV_32F, 0, 1) / 32
    strength = dx * dx + dy * dy + 0.05
    edges = ((dx * dx - dy * dy) / strength, 2 * dx * dy / strength)
    cosine, sine = (
        cv2.filter2D(part, -1, kernel, borderType=cv2.BORDER_CONSTANT)
        for part, kernel in zip(edges, _star_kernels(), strict=True)
    )
    return np.asarray(cosine + sine)


def _reach(grey: Pixels, x: int, y: int) -> Floats | None:
    """How far right, down, left and up the sectors around a point run, or None where there are none."""
    farthest = max(grey.shape) // 2 + _OUTER_RADIUS
    polar = cv2.warpPolar(
        grey, (farthest, _ANGLES), (x, y), farthest, cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    )
    # Without its slow changes, a circle through the sectors is a square wave, the same at every radius.
    wrapped = np.pad(polar, ((_ANGLES // 4,) * 2, (0, 0)), mode="wrap")
    waves = (wrapped - cv2.blur(wrapped, (1, 2 * _ANGLES // len(SECTORS) + 1)))[_ANGLES // 4 : -_ANGLES // 4]
    pattern = waves[:, 2 * _INNER_RADIUS : _OUTER_RADIUS].mean(axis=1)
    power = np.abs(np.fft.rfft(pattern)) ** 2
    # Ten light sectors, smeared over the neighbouring frequencies when the board is seen from the side.
    if power[6:17].sum() <= 0.5 * power.sum():
        return None
    reach = []
    for direction in range(0, _ANGLES, _ANGLES // 4):
        fan = np.arange(direction - _ANGLES // 16, direction + _ANGLES // 16) % _ANGLES
        likeness = pattern[fan] @ waves[fan, 2 * _INNER_RADIUS :] / max(pattern[fan] @ pattern[fan], 1e-6)
        reach.append(2 * _INNER_RADIUS + np.argmax(np.cumsum(likeness.clip(-0.2, 0.8) - 0.35)) + 1)
    return np.array(reach, dtype=float)
