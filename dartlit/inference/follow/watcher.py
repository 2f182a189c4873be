"""One camera: it keeps hold of the board, and says what each settled picture shows."""

from collections.abc import Sequence

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import fit_homography
from dartlit.domain.verify import shows_board
from dartlit.domain.visits import Observation, Throw
from dartlit.inference.alignment import find_warp, lay_over
from dartlit.inference.changes import Changes, changes_between, tips_among
from dartlit.inference.detector import Detector
from dartlit.inference.difference import SIDE, board_mask, sharpness, thumbnail
from dartlit.inference.follow.arrivals import Arrivals
from dartlit.inference.follow.bare import BareBoard
from dartlit.inference.follow.landmarks import track_board
from dartlit.inference.follow.placement import Placement
from dartlit.inference.follow.standing import Standing, is_pulling
from dartlit.media.photo import Photo

# The board is blocked while this share of its face is newly covered. After a while, that is there to stay.
_FACE_MM, _BLOCKED_SHARE, _BLOCKED_SECONDS = 215.0, 0.01, 5.0
# So it is while a camera hunts for its focus, and the picture is under this share as sharp as it was.
_LEAST_SHARPNESS = 0.82
# As a share of the window. Beyond it the board is cropped anew.
_MOST_SHIFT = 0.03
# The board is the mean of the net's first fits, and then takes in one now and then, lest it drift.
_FIRST_FITS, _REFIT_EVERY = 6, 12


class Watcher:
    def __init__(self, model: Detector, camera: int) -> None:
        self.model, self.camera = model, camera
        self.placement: Placement | None = None
        self.before: Pixels | None = None  # the last settled picture, in the placement's window
        self.blocked_since: float | None = None
        self._looks = 0
        self._bare: BareBoard | None = None
        # The first picture may hold darts that were scored.
        self._has_seen_it_bare = False
        self._standing = Standing(camera)

    @property
    def _usual_confidence(self) -> float:
        return self.model.manifest.selection.dart_confidence

    def motion_mask(self) -> Pixels:
        return board_mask(self.placement.calibration) if self.placement else np.ones((SIDE, SIDE), np.uint8)

    def is_overdue(self, time: float) -> bool:
        return self.blocked_since is not None and time - self.blocked_since >= _BLOCKED_SECONDS

    def unchanged(self) -> Observation | None:
        can_see = self.placement and self.placement.is_scorable and self.blocked_since is None
        return Observation(False, (), self._standing.darts) if can_see else None

    def observe(self, photo: Photo, time: float | None, throws: Sequence[Throw]) -> Observation | None:
        """`time` is None for a still. `throws` are those of the visit so far."""
        if self.placement is None or self.before is None or self._bare is None:
            return self._begin(photo, scores=time is None)
        found = self._find_again(self.placement, self.before, photo)
        if found is None:
            self.blocked_since = time
            return None
        placement, warp, image = found
        before, bare = lay_over(self.before, warp, image), self._bare.moved(warp)
        if not placement.is_scorable:
            # The picture before is kept, so the darts that stand are scored once the 20 is known.
            self.placement, self.before, self._bare = placement, before, bare
            return None
        self._looks += 1
        fits_board = placement.fits < _FIRST_FITS or self._looks % _REFIT_EVERY == 0
        changes = changes_between(self.model, image, before, placement.calibration, whole=fits_board)
        can_wait = time is not None and not self.is_overdue(time)
        if can_wait and (_is_covered(changes, placement) or _has_blurred(image, before, placement)):
            self.blocked_since = time if self.blocked_since is None else self.blocked_since
            return None
        if fits_board:
            placement = placement.refined(self.model.select(changes.present).calibration, image, self.model)
        self.placement, self.before, self._bare, self.blocked_since = placement, image, bare, None
        growth = None if time is None else bare.growth(before, image, changes.differing)
        checks_bare = self._has_seen_it_bare and is_pulling(changes, growth)
        left = bare.left_in(image, placement.calibration) if checks_bare else None
        changes = changes._replace(present=tips_among(self.model, changes.present))
        return self._standing.observe(
            changes, growth, left, placement.projection, throws, self._usual_confidence
        )

    def remember(self, throws: Sequence[Throw]) -> None:
        """Once an observation has been judged. `throws` are those of the visit so far."""
        self._standing.remember(throws)
        if self.before is not None and not throws:
            self._bare, self._has_seen_it_bare = BareBoard(self.before), True

    def reorient(self, model: Detector, photo: Photo) -> None:
        """`model` is the same net, told otherwise where the 20 is."""
        self.model = model
        if self.placement:
            self.placement = self.placement.reread(model, photo.pixels)

    def _begin(self, photo: Photo, scores: bool) -> Observation | None:
        self.placement = Placement.find(self.model, photo)
        if self.placement is None:
            return None
        self.before = photo.as_input(self.placement.window)
        self._bare = BareBoard(self.before)
        if not (scores and self.placement.is_scorable):
            return None
        tips = tips_among(self.model, self.model.detect(self.before))
        found = Arrivals(tips, np.full(len(tips), self._usual_confidence))
        return Observation(True, found.measured(self.camera, self.placement.projection))

    def _find_again(
        self, placement: Placement, before: Pixels, photo: Photo
    ) -> tuple[Placement, Floats, Pixels] | None:
        """The board, the warp to the picture before, and the new picture in the board's window."""
        image = photo.as_input(placement.window)
        tracked = track_board(before, image, placement.calibration)
        warp = find_warp(before, image) if tracked is None else tracked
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
                return read, warp, image
        found = Placement.find(self.model, photo)
        if found is None:
            return None
        if "numerals_unread" in found.warnings and placement.is_scorable:
            found = found.turned_as(placement)
        return found, fit_homography(found.calibration, placement.calibration), photo.as_input(found.window)

    def _has_stayed(self, placement: Placement, image: Pixels) -> bool:
        """The sectors alone cannot tell: they look the same from nearer, and from the opposite side."""
        if not shows_board(image, placement.calibration):
            return False
        fit = self.model.select(self.model.decode(self.model.run(image))).calibration
        return fit is None or placement.agrees_with(fit)


def _has_blurred(image: Pixels, before: Pixels, placement: Placement) -> bool:
    face = board_mask(placement.calibration, placement.board.double_outer_mm)
    now, then = (sharpness(thumbnail(cv2.cvtColor(own, cv2.COLOR_RGB2GRAY)), face) for own in (image, before))
    return now < _LEAST_SHARPNESS * then


def _is_covered(changes: Changes, placement: Placement) -> bool:
    """What was covered in the picture before does not count."""
    face = board_mask(placement.calibration, _FACE_MM, len(changes.covered)) > 0
    rows, columns = np.nonzero(face & (changes.covered > 0.5))
    cells = (np.column_stack([columns, rows]) + 0.5) / len(face)
    return sum(map(changes.differs_near, cells)) > _BLOCKED_SHARE * int(face.sum())
