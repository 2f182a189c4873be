"""Where a dart is taken to be, once a person has said something other than its place."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from dartlit.domain.board import Board, polar_to_board
from dartlit.domain.games.moves import Add, Correct, Move
from dartlit.domain.orientation import Turn
from dartlit.domain.wires import nearest_wire

Millimetres: TypeAlias = tuple[float, float]

# A camera that is further out than this has not found the tip, so its place says nothing.
_MOST_ERROR_MM = 5.0
_OFFSETS_MM = polar_to_board(np.arange(1, 11)[:, None] * _MOST_ERROR_MM / 10, np.arange(0, 360, 10))


def across_the_wire(board: Board, place: Millimetres, segment: str) -> Millimetres | None:
    """The nearest place in `segment`, unless that is further than a camera errs."""
    nearby = np.round(place + _OFFSETS_MM.reshape(-1, 2), 2).tolist()
    return next(((x, y) for x, y in nearby if board.score_at(x, y).segment == segment), None)


def turned_move(move: Move, darts: set[int], turn: Turn, board: Board) -> Move:
    """With `darts` scored again, on a board whose 20 is elsewhere. A segment that a person named stays."""

    def score(place: Millimetres) -> tuple[str, Millimetres]:
        x, y = turn.of_places(np.array(place)).round(2).tolist()
        return board.score_at(x, y).segment, (x, y)

    if isinstance(move, Correct) and move.dart in darts and move.placed:
        segment, board_mm = score(move.placed.board_mm)
        return Correct(move.dart, segment, replace(move.placed, board_mm=board_mm))
    if not (isinstance(move, Add) and move.dart.id in darts):
        return move
    dart = move.dart
    if dart.placed:
        segment, board_mm = score(dart.placed.board_mm)
        dart = replace(dart, segment=segment, placed=replace(dart.placed, board_mm=board_mm))
    elif dart.seen:
        segment, board_mm = score(dart.seen.board_mm)
        runner_up = nearest_wire(board, *board_mm).across.segment
        seen = replace(dart.seen, segment=segment, board_mm=board_mm, runner_up=runner_up)
        dart = replace(dart, segment=segment, seen=seen)
    return replace(move, dart=dart)
