"""Where two aligned pictures differ, and what the difference looks like. Masks hold 0 and 1."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Ints, Pixels
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_homography, project
from dartlit.media.levels import quantiles

SIDE = 320
WATCHED_MM = 260.0
NOTHING = np.zeros((SIDE, SIDE), np.uint8)
_REPEATS, _CLEARLY = 10, 1.5
# As shares of the side. A dart's point hardly shows, so its change may begin some way from its tip.
SAME_TIP, REACH, NEAR_TIP = 0.008, 0.06, 0.09
LEAST_PIXELS, _FLIGHT_RADIUS = 6, 5
# Of the range from the board's black to its white, and of what noise does to the median pixel.
_LEAST_CONTRAST, _OVER_NOISE = 0.06, 4.0
_SLACK = np.ones((3, 3), np.uint8)
# Wires and black sectors cut a dart's change into pieces this far apart.
_GAP = 11


class Change(NamedTuple):
    stirred: Pixels  # all that differs, beyond the board too
    shown: Pixels  # what differs on and around the board, less what went
    came: Pixels
    went: Pixels

    def may_hold_dart_at(self, xy: Floats) -> bool:
        """A net also takes the trace of a dart that has gone for a new one."""
        near = disc_mask(xy, NEAR_TIP)
        shown = area(self.shown & disc_mask(xy, REACH))
        return shown >= LEAST_PIXELS and 2 * area(self.came & near) > area(self.went & near)


class Blob(NamedTuple):
    mask: Pixels
    xy: Floats  # of its pixels, in fractions

    def distance_to(self, xy: Floats) -> float:
        return float(np.linalg.norm(self.xy - xy, axis=1).min())


def shrink(image: Pixels) -> Pixels:
    return cv2.GaussianBlur(cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA), (3, 3), 0.6)


def board_mask(calibration: Floats, radius_mm: float, side: int = SIDE) -> Pixels:
    to_image = fit_homography(STANDARD_BOARD.calibration_mm, calibration)
    outline = project(to_image, polar_to_board(radius_mm, np.arange(0, 360, 6))).clip(-1, 2) * side
    return cv2.fillPoly(np.zeros((side, side), np.uint8), [outline.astype(np.int32)], (1,))


def disc_mask(xy: Floats, radius: float) -> Pixels:
    centre = (xy * SIDE).astype(int).tolist()
    return cv2.circle(np.zeros((SIDE, SIDE), np.uint8), centre, round(radius * SIDE), (1,), cv2.FILLED)


def area(mask: Pixels) -> int:
    return cv2.countNonZero(mask)


def grow(mask: Pixels, pixels: int) -> Pixels:
    return cv2.dilate(mask, np.ones((2 * pixels + 1,) * 2, np.uint8))


def difference(image: Pixels, other: Pixels) -> Pixels:
    """What neither noise nor a slip of one pixel explains. Both pictures are shrunk."""

    def beyond(own: Pixels, theirs: Pixels) -> Pixels:
        return cv2.max(
            cv2.subtract(own, cv2.dilate(theirs, _SLACK)), cv2.subtract(cv2.erode(theirs, _SLACK), own)
        )

    red, green, blue = cv2.split(cv2.max(beyond(image, other), beyond(other, image)))
    black, white = quantiles(image[::6, ::6], (0.05, 0.95))
    noise = float(quantiles(cv2.absdiff(image, other)[::6, ::6], 0.5))
    least = max(_LEAST_CONTRAST * (white - black), _OVER_NOISE * noise, 4)
    return cv2.threshold(cv2.max(cv2.max(red, green), blue), float(least), 1, cv2.THRESH_BINARY)[1]


def _pixels_in(mask: Pixels) -> Ints:
    """Column and row, several times as fast as `np.argwhere`."""
    return np.column_stack(np.divmod(np.flatnonzero(mask > 0), SIDE)[::-1])


def places_in(mask: Pixels) -> Floats:
    return np.asarray((_pixels_in(mask) + 0.5) / SIDE)


def blobs_in(mask: Pixels, least_pixels: int) -> list[Blob]:
    """The largest first."""
    _, labels = cv2.connectedComponents(grow(mask, _GAP // 2))
    column, row = _pixels_in(mask).T
    labels = labels[row, column]
    sizes, blobs = np.bincount(labels), []
    for label in np.argsort(-sizes)[: np.count_nonzero(sizes >= least_pixels)]:
        own = np.zeros_like(mask)
        own[row[labels == label], column[labels == label]] = 1
        blobs.append(Blob(own, places_in(own)))
    return blobs


def compare(image: Pixels, before: Pixels, calibration: Floats) -> Change:
    """Both pictures are shrunk.

    A board looks the same every 36°. So of two pictures that differ at a pixel, the one which is less like
    the nine other such places has something in front of the board there.
    """
    stirred = difference(image, before)
    changed = stirred & board_mask(calibration, WATCHED_MM)
    column, row = _pixels_in(changed).T
    to_image = fit_homography(STANDARD_BOARD.calibration_mm, calibration)
    places = project(np.linalg.inv(to_image), np.column_stack([column, row]) / SIDE + 0.5 / SIDE) @ [1, 1j]
    twins = places * np.exp(2j * np.pi * np.arange(1, _REPEATS)[:, None] / _REPEATS)
    x, y = (
        (project(to_image, np.stack([twins.real, twins.imag], axis=2)) * SIDE).clip(0, SIDE - 1).astype(int).T
    )
    usual = np.partition(before[y, x], _REPEATS // 2 - 1, axis=1)[:, _REPEATS // 2 - 1].astype(np.int16)
    now, then = (np.abs(own[row, column] - usual).sum(axis=1) for own in (image, before))
    came, went = np.zeros((2, SIDE, SIDE), np.uint8)
    came[row, column], went[row, column] = now > _CLEARLY * then, then > _CLEARLY * now
    return Change(stirred, changed & (1 - went), came, went)


def axis_of(xy: Floats) -> tuple[Floats, float]:
    """The direction in which some points spread most, and how many times more than across it."""
    variances, directions = np.linalg.eigh(np.cov(xy.T) + np.eye(2) / SIDE**2)
    return directions[:, 1], float(np.sqrt(variances[1] / variances[0]))


def is_at_flight(blob: Blob, xy: Floats) -> bool:
    """Whether a place is at the thick end of something long."""
    thickness = cv2.distanceTransform(cv2.morphologyEx(blob.mask, cv2.MORPH_CLOSE, _SLACK), cv2.DIST_L2, 3)
    _, radius, _, thickest = cv2.minMaxLoc(thickness)
    length, gap = (np.linalg.norm(own - np.divide(thickest, SIDE), axis=-1).max() for own in (blob.xy, xy))
    return bool(radius > _FLIGHT_RADIUS and length > 2 * NEAR_TIP and gap < length / 2 and gap < NEAR_TIP)


def thin_end(blob: Blob) -> Floats:
    """Where a dart's tip most likely is, by its shape alone."""
    along = blob.xy @ axis_of(blob.xy)[0]
    if np.median(along) < (along.min() + along.max()) / 2:
        along = -along
    return np.asarray(blob.xy[np.argsort(along)[:5]].mean(axis=0))
