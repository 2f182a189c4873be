"""One camera: it keeps hold of the board, and says what each settled picture shows."""

import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.fusion import Measurement
from dartlit.domain.homography import fit_homography
from dartlit.domain.projection import Projection
from dartlit.domain.verify import shows_board
from dartlit.domain.visits import Observation, Throw
from dartlit.inference import change
from dartlit.inference.alignment import find_warp
from dartlit.inference.detector import Detector
from dartlit.inference.follow import motion
from dartlit.inference.follow.backdrop import Backdrop, Footprint
from dartlit.inference.follow.landmarks import track_board
from dartlit.inference.follow.look import Look, first_look, look
from dartlit.inference.follow.new_tips import NewTip
from dartlit.inference.follow.occlusion import is_obscured
from dartlit.inference.follow.placement import Placement
from dartlit.media.photo import Photo

_FACE_MM = 215.0
# What covers part of the board for this long is there to stay.
_BLOCKED_SECONDS = 5.0
# As a share of the window. Beyond it the board is cropped anew.
_MOST_SHIFT = 0.03
# A sure tip's error across and along its dart, as shares of the window.
_ACROSS, _ALONG = 0.002, 0.005
_SLENDER = 2.0
_MOST_STALE = 6
# The board is the mean of the net's first fits, and then takes in one now and then, lest it drift.
_FIRST_FITS, _REFIT_EVERY = 6, 12


class Watcher:
    def __init__(self, model: Detector, camera: int) -> None:
        self.model, self.camera = model, camera
        self.placement: Placement | None = None
        self.backdrop: Backdrop | None = None
        self.blocked_since: float | None = None
        self._looks = 0
        self._standing: dict[int, bool] = {}
        self._new: list[tuple[Measurement, Footprint]] = []
        self._seen: tuple[Pixels, Pixels] | None = None

    def motion_mask(self) -> Pixels:
        if self.placement is None:
            return np.ones((motion.SIDE,) * 2, np.uint8)
        return change.board_mask(self.placement.calibration, change.WATCHED_MM, motion.SIDE)

    def is_overdue(self, time: float) -> bool:
        return self.blocked_since is not None and time - self.blocked_since >= _BLOCKED_SECONDS

    def unchanged(self) -> Observation | None:
        can_see = self.placement and self.placement.is_scorable and self.blocked_since is None
        return Observation(False, (), self._standing) if can_see else None

    def observe(self, photo: Photo, time: float | None) -> Observation | None:
        """`time` is None for a still. `remember` must follow an observation."""
        if self.placement is None or self.backdrop is None:
            return self._begin(photo, scores=time is None)
        found = self._find_again(self.placement, self.backdrop, photo)
        if found is None:
            self.blocked_since = time
            return None
        placement, backdrop, image = found
        if not placement.is_scorable:
            # The picture before is kept, so the darts that stand are scored once the 20 is known.
            self.placement, self.backdrop = placement, backdrop
            return None
        may_wait = time is not None and not self.is_overdue(time)
        is_covered = may_wait and _is_covered(image, backdrop, placement)
        self._looks += 1
        fits_board = placement.fits < _FIRST_FITS or self._looks % _REFIT_EVERY == 0
        seen = None if is_covered else look(self.model, image, backdrop, placement.calibration, fits_board)
        if seen is None or (seen.shows_arm and may_wait):
            self.blocked_since = time if self.blocked_since is None else self.blocked_since
            return None
        if seen.shows_arm and time is not None:
            seen = seen._replace(tips=[])
        self.backdrop, self.blocked_since = backdrop, None
        self.placement = placement.refined(seen.calibration, image, self.model)
        return self._report(seen, image, self.placement)

    def remember(self, throws: list[Throw]) -> None:
        """`throws` are those of the visit, now that the observation has been judged."""
        if self.backdrop is None or self._seen is None:
            return
        serials = {throw.serial for throw in throws}
        newest = max([0, *serials, *self.backdrop.footprints])
        # A camera that is late still has the darts of the last visit in its picture.
        footprints = {
            serial: own
            for serial, own in self.backdrop.footprints.items()
            if serial in serials or (self._standing.get(serial) and serial > newest - _MOST_STALE)
        }
        for throw in throws:
            for measurement, footprint in self._new:
                if any(own is measurement for own in throw.measurements):
                    footprints[throw.serial], self._standing[throw.serial] = footprint, True
        image, stirred = self._seen
        self.backdrop, self._seen, self._new = self.backdrop.followed_by(image, footprints, stirred), None, []

    def reorient(self, model: Detector, photo: Photo) -> None:
        """`model` is the same net, told otherwise where the 20 is."""
        self.model = model
        if self.placement:
            self.placement = self.placement.reread(model, photo.pixels)

    def _begin(self, photo: Photo, scores: bool) -> Observation | None:
        self.placement = Placement.find(self.model, photo)
        if self.placement is None:
            return None
        image = photo.as_input(self.placement.window)
        self.backdrop = Backdrop.of(image)
        if not (scores and self.placement.is_scorable):
            return None
        return self._report(first_look(self.model, image), image, self.placement)

    def _find_again(
        self, placement: Placement, backdrop: Backdrop, photo: Photo
    ) -> tuple[Placement, Backdrop, Pixels] | None:
        image = photo.as_input(placement.window)
        tracked = track_board(backdrop.before, image, placement.calibration)
        warp = find_warp(backdrop.before, image) if tracked is None else tracked
        if warp is None and self._has_stayed(placement, image):
            warp = np.eye(3)
        if warp is not None and photo.size == placement.size:
            moved = placement.moved(warp)
            if moved.is_within(self.model.manifest.framing, _MOST_SHIFT) and shows_board(
                image, moved.calibration
            ):
                is_known = tracked is not None and "numerals_unread" not in moved.warnings
                read = moved if is_known else moved.reread(self.model, photo.pixels)
                # A board that is turned by 36° aligns as if it were not.
                if "numerals_unread" not in moved.warnings:
                    warp = warp @ fit_homography(read.calibration, moved.calibration)
                return read, backdrop.moved(warp, image).lit_as(image), image
        found = Placement.find(self.model, photo)
        if found is None:
            return None
        if "numerals_unread" in found.warnings and placement.is_scorable:
            found = found.turned_as(placement)
        image, warp = photo.as_input(found.window), fit_homography(found.calibration, placement.calibration)
        return found, backdrop.moved(warp, image).lit_as(image), image

    def _has_stayed(self, placement: Placement, image: Pixels) -> bool:
        """The sectors alone cannot tell: they look the same from nearer, and from the opposite side."""
        if not shows_board(image, placement.calibration):
            return False
        fit = self.model.select(self.model.decode(self.model.run(image))).calibration
        return fit is None or placement.agrees_with(fit)

    def _report(self, seen: Look, image: Pixels, placement: Placement) -> Observation:
        self._new = [(self._measure(tip, placement.projection), tip.footprint) for tip in seen.tips]
        self._seen, self._standing = (image, seen.stirred), dict(seen.standing)
        return Observation(True, [measurement for measurement, _ in self._new], seen.standing)

    def _measure(self, tip: NewTip, projection: Projection) -> Measurement:
        """A pixel spans more of the board along the line of sight, and a tip is least sure along its dart."""
        xy, step = tip.footprint.tip, 1e-3
        covariance = _ACROSS * _ALONG * np.eye(2)
        if len(core := change.places_in(tip.footprint.core)) > 2:
            axis, slender = change.axis_of(np.vstack([core, xy]))
            if slender > _SLENDER:
                along = _ALONG if tip.confidence else change.NEAR_TIP / 3
                covariance = _ACROSS**2 * np.eye(2) + along**2 * np.outer(axis, axis)
        xy_mm = projection.to_board(xy)
        jacobian = (projection.to_board(xy + step * np.eye(2)) - xy_mm).T / step
        precision = np.linalg.inv(jacobian @ covariance @ jacobian.T) * max(tip.confidence, 0.05)
        return Measurement(self.camera, xy_mm, precision, tip.confidence, tip.evidence)


def _is_covered(image: Pixels, backdrop: Backdrop, placement: Placement) -> bool:
    """The edges of darts that have been taken out are lost too, so the bare board is the measure."""
    face = change.board_mask(placement.calibration, _FACE_MM)
    for footprint in backdrop.footprints.values():
        face &= 1 - footprint.mask
    return is_obscured(change.shrink(image), backdrop.small_bare, face)
