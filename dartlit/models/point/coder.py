"""Every cell near a point says that it is near, and votes for where the point is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.arrays import Floats, Ints, Pixels
from dartlit.domain.detections import CALIBRATION_CLASSES, DART, Detections, Gaussians, Keypoints, suppress
from dartlit.domain.selection import Selection
from dartlit.models.coder import Coder, RunNet, frame_keypoints
from dartlit.models.point.axes import cell_centres
from dartlit.models.point.board_fit import CORNER_KINDS, BoardFit, Corners, fit_board, landmarks_of
from dartlit.models.point.hough import cast_votes, count_votes
from dartlit.models.point.second_look import View, look_again, tiles_in

STRIDE = 8
# The map's channels. Nearness is to a tip, to a corner of either kind, and to the bull. Offsets are in cells.
NEARNESS, TIP_OFFSET, LANDMARK_OFFSET = slice(0, 4), slice(4, 6), slice(6, 8)
TIP, CORNER, BULL = 0, 1, 3
CHANNELS = LANDMARK_OFFSET.stop

# Nearness falls from 1 to 0 between these distances, in cells.
NEAR, FAR = 0.8, 1.6
# In radii of the double ring. What looks like a tip beyond it is furniture, and would take a dart's place.
_RIM = 1.4
_MOST_BULLS = 2
# The tips that get a second look: from this confidence, and this many beyond those that can count.
_WORTH_A_LOOK, _RUNNERS_UP = 0.3, 1
# In the place of a nearness, in the cells this near an unsure tip.
IGNORED, _IGNORED_CELLS = -1.0, 2.5


@dataclass(frozen=True)
class VoteCoder(Coder):
    # For the second look. This net may know darts from one side only.
    views: ClassVar[Sequence[View]] = View(1.0, 5.0), View(1.1, -5.0)

    roll_degrees: float = 0.0
    second_look: bool = False

    @property
    def grid(self) -> int:
        return self.input_size // STRIDE

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        return {"votes": (CHANNELS, self.grid, self.grid)}

    def encode(self, keypoints: Keypoints) -> list[Floats]:
        """One target `[8, G, G]`. The landmarks follow from the four calibration points."""
        framed = frame_keypoints(keypoints)
        return [self.encode_darts(Darts.at(framed.xy[framed.classes == DART]), keypoints)]

    def encode_darts(self, darts: Darts, keypoints: Keypoints) -> Floats:
        """Of the keypoints, only the calibration points count."""
        target = self._blank_target()
        self.mark_darts(target, darts)
        points = dict(zip(keypoints.classes.tolist(), keypoints.xy, strict=True))
        if set(CALIBRATION_CLASSES) <= set(points):
            landmarks = np.vstack(landmarks_of(np.array([points[kind] for kind in CALIBRATION_CLASSES])))
            _mark(target, landmarks * self.grid, np.append(CORNER + CORNER_KINDS, BULL), LANDMARK_OFFSET)
        return target

    def _blank_target(self) -> Floats:
        return np.zeros(self.outputs["votes"], np.float32)

    def mark_darts(self, target: Floats, darts: Darts) -> None:
        """In the place of those that the target had."""
        target[TIP] = target[TIP_OFFSET] = 0
        _mark(target, darts.tips * self.grid, np.full(len(darts), TIP), TIP_OFFSET)

    def encode_pair(self, sample: Sample, of_all: Floats) -> list[Floats]:
        """The targets of `pair_outputs`. `of_all` is that of all the sample's darts."""
        of_new = of_all.copy()
        self.mark_darts(of_new, sample.darts.that(DartState.CAME))
        return [of_new]

    def ignore(self, target: Floats, places: Floats) -> None:
        """Around these, the target's first channel teaches neither a dart nor background."""
        distances = np.abs(self.grid * (places @ [1, 1j])[:, None, None] - cell_centres(self.grid)).min(
            axis=0
        )
        target[0, (distances < _IGNORED_CELLS) & (target[0] == 0)] = IGNORED

    def read_targets(self, targets: Sequence[Floats]) -> Detections:
        return self.decode([self._as_map(targets[0])], 0.5)

    def _as_map(self, target: Floats) -> Floats:
        logits = target.copy()
        nearness = logits[NEARNESS].clip(1e-4, 1 - 1e-4)
        logits[NEARNESS] = np.log(nearness / (1 - nearness))
        return logits

    def tips(self, head: Floats) -> Detections:
        return Detections.of_darts(*_points(head, TIP, TIP_OFFSET))

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """The tips, and the four calibration points of the board that fits the landmarks."""
        (head,) = maps
        found = self.tips(head)
        if board := self._fit_board(head):
            found = found[board.radii_of(found.xy) < _RIM]
            points = Detections(
                board.calibration, np.full(4, board.confidence), np.array(CALIBRATION_CLASSES)
            )
            found = Gaussians.pool([found.as_gaussians(), points.as_gaussians()])
        return found[found.confidences >= least_confidence]

    def refine(
        self, detections: Detections, image: Pixels, maps: Sequence[Floats], selection: Selection, run: RunNet
    ) -> Detections:
        if not self.second_look:
            return detections
        found = suppress(detections, self.overlaps, selection.nms_iou).as_gaussians()
        darts = np.flatnonzero((found.classes == DART) & (found.confidences >= _WORTH_A_LOOK))
        darts = darts[: min(selection.max_darts + _RUNNERS_UP, tiles_in(self.input_size) // len(self.views))]
        if not len(darts):
            return detections
        others = np.delete(np.arange(len(found)), darts)
        return Gaussians.pool([look_again(found[darts], image, self.views, run, self.tips), found[others]])

    def _fit_board(self, head: Floats) -> BoardFit | None:
        xy, confidences = zip(
            *(_points(head, CORNER + kind, LANDMARK_OFFSET) for kind in (0, 1)), strict=True
        )
        kinds = np.repeat([0, 1], [len(part) for part in xy])
        ranked = np.argsort(-np.concatenate(confidences), kind="stable")
        corners = Corners(np.vstack(xy)[ranked], kinds[ranked], np.concatenate(confidences)[ranked])
        bulls = _points(head, BULL, LANDMARK_OFFSET)[0][:_MOST_BULLS]
        return next(filter(None, (fit_board(bull, corners, self.roll_degrees) for bull in bulls)), None)


def _mark(target: Floats, points: Floats, channels: Ints, offset: slice) -> None:
    """`points` are in cells. A cell near two of them takes the nearer."""
    steps = np.arange(-2, 3)
    cells = np.floor(points).astype(int)[:, None] + np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
    offsets = points[:, None] - (cells + 0.5)
    distances = np.linalg.norm(offsets, axis=2)
    point, cell = np.nonzero((distances < FAR) & ((cells >= 0) & (cells < target.shape[-1])).all(axis=2))
    nearest_last = np.argsort(-distances[point, cell], kind="stable")
    point, cell = point[nearest_last], cell[nearest_last]
    column, row = cells[point, cell].T
    target[channels[point], row, column] = np.minimum((FAR - distances[point, cell]) / (FAR - NEAR), 1)
    target[offset, row, column] = offsets[point, cell].T


def _points(head: Floats, channel: int, offset: slice) -> tuple[Floats, Floats]:
    return count_votes(cast_votes(head, channel, offset), head.shape[-1])
