"""One image's prediction, held against its label."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board, Score
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.projection import NO_DISTORTION
from dartlit.domain.scoring import score_darts
from dartlit.domain.selection import Prediction

# A predicted tip this close to a labelled one has found that dart.
MATCH_MM = 10.0


class Cause(StrEnum):
    """Why an image's segments are wrong. The first that applies is given."""

    BOARD_NOT_FOUND = "board_not_found"
    BOARD_INVENTED = "board_invented"
    DART_MISSED = "dart_missed"
    DART_INVENTED = "dart_invented"
    TIP_ACROSS_WIRE = "tip_across_wire"


@dataclass(frozen=True)
class Outcome:
    """Millimetres are on the labelled board, so that tip errors and calibration errors stay apart."""

    prediction: Prediction
    has_board: bool
    labelled: list[Score]
    predicted: list[Score]
    labelled_mm: Floats
    predicted_mm: Floats
    matches: list[tuple[int, int]]  # (labelled, predicted)
    calibration_errors_mm: list[float]

    @property
    def board_found(self) -> bool:
        return self.prediction.calibration is not None

    @property
    def labelled_total(self) -> int:
        return sum(score.value for score in self.labelled)

    @property
    def predicted_total(self) -> int:
        return sum(score.value for score in self.predicted)

    @property
    def score_error(self) -> int:
        return abs(self.predicted_total - self.labelled_total)

    @property
    def darts_right(self) -> int:
        """The labelled darts that were found and given their segment. That takes a board."""
        return sum(self.board_found and self.labelled[i] == self.predicted[j] for i, j in self.matches)

    @property
    def darts_judged(self) -> int:
        """The labelled darts and the invented ones."""
        return len(self.labelled) + max(0, len(self.predicted) - len(self.matches))

    @property
    def tip_errors_mm(self) -> list[float]:
        return [float(np.linalg.norm(self.labelled_mm[i] - self.predicted_mm[j])) for i, j in self.matches]

    @property
    def cause(self) -> Cause | None:
        """None where every segment is right."""
        if self.board_found != self.has_board:
            return Cause.BOARD_NOT_FOUND if self.has_board else Cause.BOARD_INVENTED
        if sorted(self.labelled) == sorted(self.predicted):
            return None
        if len(self.matches) < len(self.labelled):
            return Cause.DART_MISSED
        if len(self.matches) < len(self.predicted):
            return Cause.DART_INVENTED
        return Cause.TIP_ACROSS_WIRE


def match_tips(labelled_mm: Floats, predicted_mm: Floats, most_mm: float = MATCH_MM) -> list[tuple[int, int]]:
    """Pairs tips within `most_mm` one to one, the closest first."""
    distances = np.linalg.norm(labelled_mm[:, None] - predicted_mm[None], axis=-1)
    matches = []
    while distances.size and distances.min() <= most_mm:
        labelled, predicted = divmod(int(distances.argmin()), len(predicted_mm))
        matches.append((labelled, predicted))
        distances[labelled, :] = distances[:, predicted] = np.inf
    return matches


def judge(prediction: Prediction, calibration: Floats | None, tips: Floats, board: Board) -> Outcome:
    """`calibration` and `tips` are the label. An image with no board, labelled or found, totals 0.

    A label says nothing of the lens or the rings, so both sides are scored by their four points, on `board`.
    """
    prediction = replace(prediction, board=board, lens=NO_DISTORTION)
    found = prediction.calibration
    predicted = [] if found is None else score_darts(found, prediction.tips, board)
    if calibration is None:
        return Outcome(prediction, False, [], predicted, np.empty((0, 2)), np.empty((0, 2)), [], [])
    image_to_board = fit_image_to_board(calibration, board)
    labelled_mm, predicted_mm = project(image_to_board, tips), project(image_to_board, prediction.tips)
    drift = np.empty((0, 2)) if found is None else project(image_to_board, found) - board.calibration_mm
    return Outcome(
        prediction,
        has_board=True,
        labelled=score_darts(calibration, tips, board),
        predicted=predicted,
        labelled_mm=labelled_mm,
        predicted_mm=predicted_mm,
        matches=match_tips(labelled_mm, predicted_mm),
        calibration_errors_mm=np.linalg.norm(drift, axis=1).tolist(),
    )
