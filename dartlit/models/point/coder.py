"""Every cell near a point says that it is near, and votes for where the point is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dartlit.domain.arrays import Floats, Ints
from dartlit.domain.detections import CALIBRATION_CLASSES, DART, Detections, Keypoints
from dartlit.models.coder import Coder, frame_keypoints
from dartlit.models.point.board_fit import CORNER_KINDS, BoardFit, Corners, fit_board, landmarks_of
from dartlit.models.point.hough import cast_votes, count_votes

STRIDE = 8
# The map's channels. Nearness is to a tip, to a corner of either kind, and to the bull. Offsets are in cells.
NEARNESS, TIP_OFFSET, LANDMARK_OFFSET = slice(0, 4), slice(4, 6), slice(6, 8)
TIP, CORNER, BULL = 0, 1, 3
CHANNELS = LANDMARK_OFFSET.stop

# Nearness falls from 1 to 0 between these distances, in cells.
_NEAR, _FAR = 0.8, 1.6
# In radii of the double ring. What looks like a tip beyond it is furniture, and would take a dart's place.
_RIM = 1.4
_MOST_BULLS = 2


@dataclass(frozen=True)
class VoteCoder(Coder):
    roll_degrees: float = 0.0

    @property
    def outputs(self) -> dict[str, tuple[int, ...]]:
        return {"votes": (CHANNELS, self.input_size // STRIDE, self.input_size // STRIDE)}

    def encode(self, keypoints: Keypoints) -> list[Floats]:
        """One target `[8, G, G]`. The landmarks follow from the four calibration points."""
        target = np.zeros(self.outputs["votes"], dtype=np.float32)
        grid, framed = target.shape[-1], frame_keypoints(keypoints)
        tips = framed.xy[framed.classes == DART]
        _mark(target, tips * grid, np.full(len(tips), TIP), TIP_OFFSET)
        points = dict(zip(keypoints.classes.tolist(), keypoints.xy, strict=True))
        if set(CALIBRATION_CLASSES) <= set(points):
            landmarks = np.vstack(landmarks_of(np.array([points[kind] for kind in CALIBRATION_CLASSES])))
            _mark(target, landmarks * grid, np.append(CORNER + CORNER_KINDS, BULL), LANDMARK_OFFSET)
        return [target]

    def read_targets(self, targets: Sequence[Floats]) -> Detections:
        logits = targets[0].copy()
        nearness = logits[NEARNESS].clip(1e-4, 1 - 1e-4)
        logits[NEARNESS] = np.log(nearness / (1 - nearness))
        return self.decode([logits], 0.5)

    def decode(self, maps: Sequence[Floats], least_confidence: float) -> Detections:
        """The tips, and the four calibration points of the board that fits the landmarks."""
        (head,) = maps
        xy, confidences = _points(head, TIP, TIP_OFFSET)
        classes = np.full(len(xy), DART)
        if board := self._fit_board(head):
            on_board = board.radii_of(xy) < _RIM
            xy, confidences, classes = xy[on_board], confidences[on_board], classes[on_board]
            xy = np.vstack([xy, board.calibration])
            confidences = np.append(confidences, [board.confidence] * len(CALIBRATION_CLASSES))
            classes = np.append(classes, CALIBRATION_CLASSES)
        return Detections(xy, confidences, classes)[confidences >= least_confidence]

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
    point, cell = np.nonzero((distances < _FAR) & ((cells >= 0) & (cells < target.shape[-1])).all(axis=2))
    nearest_last = np.argsort(-distances[point, cell], kind="stable")
    point, cell = point[nearest_last], cell[nearest_last]
    column, row = cells[point, cell].T
    target[channels[point], row, column] = np.minimum((_FAR - distances[point, cell]) / (_FAR - _NEAR), 1)
    target[offset, row, column] = offsets[point, cell].T


def _points(head: Floats, channel: int, offset: slice) -> tuple[Floats, Floats]:
    return count_votes(cast_votes(head, channel, offset), head.shape[-1])
