"""The answer for one image. Points are pixels of the upright source."""

from typing import Literal, NotRequired, TypedDict

from dartlit.domain.board import Board
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.selection import Prediction
from dartlit.domain.warnings import WarningCode
from dartlit.domain.wires import nearest_wire


class Dart(TypedDict):
    segment: str
    value: int
    xy: list[float]
    board_mm: list[float]
    confidence: float
    wire_mm: float
    runner_up: str


class Record(TypedDict):
    image: str | None
    frame: NotRequired[int]
    time: NotRequired[float | None]
    status: Literal["ok", "no_board", "error"]
    total: int | None
    calibration: list[list[float]] | None
    darts: list[Dart]
    warnings: list[WarningCode]
    error: NotRequired[str]


def error_record(image: str | None, cause: str) -> Record:
    return Record(
        image=image, status="error", total=None, calibration=None, darts=[], warnings=[], error=cause
    )


def make_record(
    image: str | None, prediction: Prediction | None, size: tuple[int, int], board: Board
) -> Record:
    if prediction is None or prediction.calibration is None:
        return Record(image=image, status="no_board", total=None, calibration=None, darts=[], warnings=[])
    # Rounded before scoring, so that the points in the record give exactly the score in it.
    calibration, tips = ((points * size).round(3) for points in (prediction.calibration, prediction.tips))
    tips_mm = project(fit_image_to_board(calibration, board), tips)
    darts = []
    for xy, (x_mm, y_mm), confidence in zip(
        tips.tolist(), tips_mm.tolist(), prediction.confidences.tolist(), strict=True
    ):
        score, wire = board.score_at(x_mm, y_mm), nearest_wire(board, x_mm, y_mm)
        darts.append(
            Dart(
                segment=score.segment,
                value=score.value,
                xy=xy,
                board_mm=[round(x_mm, 2), round(y_mm, 2)],
                confidence=round(confidence, 3),
                wire_mm=round(wire.distance_mm, 2),
                runner_up=wire.across.segment,
            )
        )
    total = sum(dart["value"] for dart in darts)
    return Record(
        image=image,
        status="ok",
        total=total,
        calibration=calibration.tolist(),
        darts=darts,
        warnings=list(prediction.warnings),
    )
