"""One training example: a picture, perhaps the picture before, and points that say what they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Ints, Pixels
from dartlit.domain.detections import CALIBRATION_CLASSES, DART, Keypoints

# The tip, the barrel's two ends, and the tail.
JOINTS = 4
# As a share of the side: a point and the front of its barrel.
_UNSURE_RADIUS = 0.035


class DartState(IntEnum):
    """What a dart has done since the picture before. In a single picture, all darts stand."""

    STANDS = 0
    CAME = 1
    WENT = 2
    UNSURE = 3  # there may be none, so its place teaches nothing


@dataclass(frozen=True)
class Darts:
    # `[N, JOINTS, 2]`. A photo's labels give only the tip, and the other joints are then NaN.
    joints: Floats
    states: Ints

    @classmethod
    def at(cls, tips: Floats) -> Self:
        joints = np.full((len(tips), JOINTS, 2), np.nan)
        joints[:, 0] = tips
        return cls.standing(joints)

    @classmethod
    def standing(cls, joints: Floats) -> Self:
        return cls(joints, np.full(len(joints), DartState.STANDS))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, which: NDArray[np.bool_]) -> Self:
        return type(self)(self.joints[which], self.states[which])

    def __add__(self, other: Self) -> Self:
        return type(self)(np.vstack([self.joints, other.joints]), np.append(self.states, other.states))

    @property
    def tips(self) -> Floats:
        return self.joints[:, 0]

    @property
    def present(self) -> Self:
        return self[self.states < DartState.WENT]

    def that(self, state: DartState) -> Self:
        return self[self.states == state]

    def that_now(self, state: DartState) -> Self:
        return replace(self, states=np.full(len(self), state))


@dataclass(frozen=True)
class Sample:
    """Points are fractions of the image, and may lie outside it."""

    image: Pixels
    calibration: Keypoints  # those of the four points that are labelled
    darts: Darts
    before: Pixels | None = None  # aligned with the image
    covered: Pixels | None = None  # 255 where something hides the board in the image
    folder: str = ""  # the pictures of a folder are taken to share a camera

    @classmethod
    def of(cls, image: Pixels, keypoints: Keypoints, folder: str = "") -> Self:
        xy, classes = keypoints
        is_tip = classes == DART
        return cls(image, Keypoints(xy[~is_tip], classes[~is_tip]), Darts.at(xy[is_tip]), folder=folder)

    @property
    def keypoints(self) -> Keypoints:
        """What the image itself shows."""
        tips, (xy, classes) = self.darts.present.tips, self.calibration
        return Keypoints(np.vstack([xy, tips]), np.append(classes, np.full(len(tips), DART)))

    @property
    def board(self) -> Floats | None:
        """The four calibration points in their order, where all are labelled."""
        xy, classes = self.calibration
        places = {kind: place for place, kind in enumerate(classes.tolist())}
        return xy[[places[kind] for kind in CALIBRATION_CLASSES]] if len(places) == 4 else None

    def with_board(self, points: Floats) -> Self:
        return replace(self, calibration=Keypoints(points, np.array(CALIBRATION_CLASSES)))

    def with_pictures(self, alter: Callable[[Pixels], Pixels]) -> Self:
        return replace(
            self, image=alter(self.image), before=None if self.before is None else alter(self.before)
        )

    def covered_by(self, mask: Pixels) -> Self:
        """Without the darts whose tip and barrel both lie under the mask: nothing can be said of those."""
        ends = np.where(np.isnan(self.darts.joints), self.darts.joints[:, :1], self.darts.joints)[:, :3]
        x, y = (ends * len(mask)).clip(0, len(mask) - 1).astype(int).T
        hidden = (mask[y, x] > 127).sum(axis=0) >= 2
        covered = mask if self.covered is None else cv2.max(mask, self.covered)
        return replace(self, darts=self.darts[~hidden], covered=covered)

    def without_unsure(self) -> Self:
        """Paints those places out, for a loss that cannot leave them out."""
        if not len(unsure := self.darts.that(DartState.UNSURE)):
            return self
        mask = np.zeros(self.image.shape[:2], np.uint8)
        for place in (unsure.tips * len(mask)).astype(int).tolist():
            cv2.circle(mask, place, round(_UNSURE_RADIUS * len(mask)), (255,), cv2.FILLED)
        painted = self.with_pictures(lambda picture: np.where(mask[..., None], np.uint8(128), picture))
        return painted.covered_by(mask)

    def warped(self, affine: Floats, side: int, interpolation: int = cv2.INTER_LINEAR) -> Self:
        """The 2×3 map takes fractions of the image to fractions of a new square one."""
        # OpenCV has pixel centres at integers.
        linear = affine[:, :2] * side / self.image.shape[1::-1]
        warp = np.column_stack([linear, side * affine[:, 2] + linear.sum(axis=1) / 2 - 0.5])

        def moved(points: Floats) -> Floats:
            return np.asarray(points @ affine[:, :2].T + affine[:, 2])

        def seen(picture: Pixels) -> Pixels:
            return cv2.warpAffine(picture, warp, (side, side), flags=interpolation)

        return replace(
            self.with_pictures(seen),
            calibration=self.calibration._replace(xy=moved(self.calibration.xy)),
            darts=replace(self.darts, joints=moved(self.darts.joints)),
            covered=None if self.covered is None else seen(self.covered),
        )


# One step of the data path. All that is random in it comes from the generator.
Transform: TypeAlias = Callable[[Sample, np.random.Generator], Sample]
