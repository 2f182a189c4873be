"""The events of `dartlit follow`."""

from typing import Literal, TypeAlias, TypedDict

from dartlit.domain.board import Board
from dartlit.domain.visits import Fall, Takeout, Throw
from dartlit.domain.warnings import WarningCode
from dartlit.domain.wires import nearest_wire
from dartlit.inference.record import Geometry


class When(TypedDict):
    frame: int
    time: float | None


class BoardEvent(When, Geometry):
    event: Literal["board"]
    camera: int
    calibration: list[list[float]]
    warnings: list[WarningCode]


class ThrowEvent(When):
    event: Literal["throw"]
    visit: int
    dart: int
    segment: str
    value: int
    board_mm: list[float]
    confidence: float
    wire_mm: float
    runner_up: str


class FallEvent(When):
    event: Literal["fall"]
    visit: int
    dart: int


class TakeoutEvent(When):
    event: Literal["takeout"]
    visit: int
    total: int


Event: TypeAlias = BoardEvent | ThrowEvent | FallEvent | TakeoutEvent


def event_of(happened: Throw | Fall | Takeout, when: When, board: Board) -> Event:
    if isinstance(happened, Fall):
        return {"event": "fall", **when, "visit": happened.throw.visit, "dart": happened.throw.dart}
    if isinstance(happened, Takeout):
        total = sum(board.score_at(*_place(throw)).value for throw in happened.throws)
        return {"event": "takeout", **when, "visit": happened.visit, "total": total}
    place = _place(happened)
    score, wire = board.score_at(*place), nearest_wire(board, *place)
    return {
        "event": "throw",
        **when,
        "visit": happened.visit,
        "dart": happened.dart,
        "segment": score.segment,
        "value": score.value,
        "board_mm": place,
        "confidence": round(happened.confidence, 3),
        "wire_mm": round(wire.distance_mm, 2),
        "runner_up": wire.across.segment,
    }


def _place(throw: Throw) -> list[float]:
    # Rounded before scoring, so that the place in the event gives exactly the score in it.
    return [round(mm, 2) for mm in throw.xy_mm.tolist()]
