"""The user's own darts, cut out of labelled photos by how they differ from the bare board."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.sprite import Sprite
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import fit_homography

# The median of fewer photos would still show darts.
LEAST_PHOTOS = 5
# These are in pixels of a 640 px photo.
_SLACK, _GAP, _POINT_REACH, _LEAST_AREA, _MOST_AREA = 3, 9, 28, 200, 7000
# Of the board's white.
_LEAST_CONTRAST = 0.08
# The share of the light that a shadow leaves.
_DEEPEST_SHADOW = 0.68


class LabelledPhoto(NamedTuple):
    image: Pixels
    calibration_px: Floats  # with pixel centres at integers
    tips_px: Floats


class Cutout(NamedTuple):
    rgba: Pixels
    tip_px: Floats
    white: Floats  # of the photo that it came from

    def at(self, tip_px: Floats, white: Floats, relight: bool, rng: np.random.Generator) -> Sprite:
        """Turned and scaled a little about its tip, in another photo's light, which `relight` varies."""
        warp = cv2.getRotationMatrix2D(self.tip_px.tolist(), rng.normal(0, 14), rng.uniform(0.88, 1.12))
        warp[:, 2] = warp[:, 2] + tip_px - self.tip_px
        height, width = self.rgba.shape[:2]
        corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ warp.T
        low, high = np.floor(corners.min(axis=0)).astype(int), np.ceil(corners.max(axis=0)).astype(int)
        warp[:, 2] -= low
        gain = np.diag([*(white / self.white * (rng.uniform(0.8, 1.2) if relight else 1)), 1])
        return Sprite(
            cv2.warpAffine(cv2.transform(self.rgba, gain), warp, (high - low).tolist()), *low.tolist()
        )


def white_of(image: Pixels) -> Floats:
    """The colour of the light sectors, which fill about a third of a photo's middle."""
    margin = len(image) // 4
    return np.asarray(np.percentile(image[margin:-margin:8, margin:-margin:8], 85, axis=(0, 1)).clip(20))


def cut_out_darts(photos: Sequence[LabelledPhoto]) -> list[Cutout]:
    """The photos are of one board on one day. A dart that touches another, or hardly shows, is left out."""
    if len(photos) < LEAST_PHOTOS:
        return []
    first, shape = photos[0], photos[0].image.shape[:2]
    warps = [_align(first, photo) for photo in photos]
    aligned = [
        _relit(
            cv2.warpPerspective(photo.image, warp, shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP),
            first.image,
        )
        for photo, warp in zip(photos, warps, strict=True)
    ]
    bare = np.sort(aligned, axis=0)[len(aligned) // 2]
    return [
        cutout
        for photo, warp in zip(photos, warps, strict=True)
        for cutout in _darts_of(photo, _relit(cv2.warpPerspective(bare, warp, shape), photo.image))
    ]


def _relit(image: Pixels, like: Pixels) -> Pixels:
    return cv2.transform(image, np.diag(white_of(like) / white_of(image)))


def _align(first: LabelledPhoto, photo: LabelledPhoto) -> Floats:
    """From the first photo's pixels to this one's. Clicked points are a pixel or two off, which shows."""
    warp = fit_homography(first.calibration_px, photo.calibration_px)
    halve = np.diag([0.5, 0.5, 1])
    greys = [cv2.pyrDown(cv2.cvtColor(one.image, cv2.COLOR_RGB2GRAY)) for one in (first, photo)]
    start = (halve @ warp @ np.linalg.inv(halve) / warp[2, 2]).astype(np.float32)
    with suppress(cv2.error):  # where it does not converge
        _, refined = cv2.findTransformECC(
            greys[0], greys[1], start, cv2.MOTION_HOMOGRAPHY, (cv2.TERM_CRITERIA_COUNT, 5, 0)
        )
        return np.asarray(np.linalg.inv(halve) @ refined @ halve)
    return warp


def _darts_of(photo: LabelledPhoto, bare: Pixels) -> Iterator[Cutout]:
    unit, white = len(bare) / 640, white_of(photo.image)
    _, blobs, boxes, _ = cv2.connectedComponentsWithStats(_changed(photo.image, bare, white.mean(), unit))
    plainly_changed = _brightest(cv2.absdiff(photo.image, bare)) > 2 * _LEAST_CONTRAST * white.mean()
    for blob in np.flatnonzero((boxes[:, 4] > _LEAST_AREA * unit**2) & (boxes[:, 4] < _MOST_AREA * unit**2)):
        mask = (blobs == blob).astype(np.uint8)
        pixels = cv2.findNonZero(mask).reshape(-1, 2)
        distances = np.linalg.norm(pixels - photo.tips_px[:, None], axis=2)
        own = np.flatnonzero(distances.min(axis=1) < _POINT_REACH * unit)
        if len(own) != 1 or pixels.min() == 0 or pixels.max() == len(mask) - 1:
            continue
        tip = photo.tips_px[own[0]]
        # The rim would carry a halo of the old background.
        mask &= cv2.erode(mask, np.ones((5, 5), np.uint8)) | plainly_changed
        # The point is too thin to show in the difference.
        cv2.line(mask, tip.round().astype(int).tolist(), pixels[distances[own[0]].argmin()].tolist(), (1,), 2)
        alpha = cv2.GaussianBlur(255 * mask, (3, 3), 0)
        left, top, width, height = cv2.boundingRect(alpha)
        rgba = np.dstack([part[top : top + height, left : left + width] for part in (photo.image, alpha)])
        rgba[..., :3] = rgba[..., :3] * (rgba[..., 3:] / 255)
        yield Cutout(rgba, tip - (left, top), white)


def _changed(image: Pixels, bare: Pixels, white: float, unit: float) -> Pixels:
    """1 where neither a slip of a pixel nor a shadow explains the difference."""
    slack, gap = (
        cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(side * unit) | 1,) * 2) for side in (_SLACK, _GAP)
    )
    image, bare = (cv2.GaussianBlur(picture, (3, 3), 0) for picture in (image, bare))
    shade = (_brightest(image) / np.maximum(_brightest(bare), 1)).clip(_DEEPEST_SHADOW, 1).astype(np.float32)
    darkest = (cv2.erode(bare, slack) * shade[..., None]).astype(np.uint8)
    beyond = np.maximum(cv2.subtract(image, cv2.dilate(bare, slack)), cv2.subtract(darkest, image))
    changed = (_brightest(beyond) > _LEAST_CONTRAST * white).astype(np.uint8)
    return cv2.morphologyEx(cv2.medianBlur(changed, 3), cv2.MORPH_CLOSE, gap)


def _brightest(image: Pixels) -> Pixels:
    return np.asarray(np.maximum.reduce(cv2.split(image)))
