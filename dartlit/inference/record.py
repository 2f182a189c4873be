"""The answer for one image. Points are pixels of the upright source."""

from typing import Literal, NotRequired, TypedDict

from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.projection import Projection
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


class Geometry(TypedDict, total=False):
    """Each is given only where it is not the usual one."""

    lens: float
    rings_mm: list[float]


class Record(Geometry):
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


def make_record(image: str | None, prediction: Prediction, size: tuple[int, int]) -> Record:
    if prediction.calibration is None:
        return Record(image=image, status="no_board", total=None, calibration=None, darts=[], warnings=[])
    if cause := prediction.why_unscorable:
        return error_record(image, cause) | {"warnings": list(prediction.warnings)}
    # Rounded before scoring, so that the points in the record give exactly the score in it.
    calibration, tips = ((points * size).round(3) for points in (prediction.calibration, prediction.tips))
    board = prediction.board
    projection = Projection(calibration / size, board, prediction.lens)
    tips_mm = projection.to_board(tips / size)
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
    record = Record(
        image=image,
        status="ok",
        total=total,
        calibration=calibration.tolist(),
        darts=darts,
        warnings=list(prediction.warnings),
    )
    return {**record, **geometry_of(projection)}


def geometry_of(projection: Projection) -> Geometry:
    geometry = Geometry()
    if projection.lens.distortion:
        geometry["lens"] = round(projection.lens.distortion, 3)
    if projection.board != STANDARD_BOARD:
        geometry["rings_mm"] = list(projection.board.radii_mm)
    return geometry
