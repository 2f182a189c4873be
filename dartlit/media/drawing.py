"""Labels and predictions, drawn over an image. Points are fractions of the image."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import (
    CALIBRATION_NAMES,
    SECTOR_DEGREES,
    SECTORS,
    WIRE_DEGREES,
    polar_to_board,
)
from dartlit.domain.detections import DART, Keypoints
from dartlit.domain.outcomes import Outcome
from dartlit.domain.selection import Prediction

_LABEL = (60, 255, 60)
_PREDICTION = (255, 60, 255)
_WIRE = (0, 220, 255)
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_SUBPIXEL_BITS = 4
# In radii of the double ring: just outside it, which leaves the board's own numerals to compare with.
_NUMBERS_RADIUS = 1.07
_FONT = cv2.FONT_HERSHEY_SIMPLEX


class _Canvas:
    """Draws on a copy, with strokes that scale with the image."""

    def __init__(self, image: Pixels) -> None:
        self.image = image.copy()
        self._size = np.array(image.shape[1::-1])
        self._unit = max(1.0, self._size.min() / 600)

    def _fixed_point(self, points: Floats) -> Pixels:
        # OpenCV draws with pixel centres at integers.
        pixels: Floats = np.clip(points, -2, 3) * self._size - 0.5
        return np.asarray(np.round(pixels * 2**_SUBPIXEL_BITS), dtype=np.int32)

    def lines(self, paths: Floats, colour: Sequence[int]) -> None:
        fixed = list(self._fixed_point(paths))
        cv2.polylines(self.image, fixed, False, colour, round(self._unit), cv2.LINE_AA, _SUBPIXEL_BITS)

    def ring(self, point: Floats, radius: float, colour: Sequence[int]) -> None:
        centre, reach = self._fixed_point(point).tolist(), round(radius * self._unit * 2**_SUBPIXEL_BITS)
        cv2.circle(self.image, centre, reach, colour, round(2 * self._unit), cv2.LINE_AA, _SUBPIXEL_BITS)

    def text(self, words: str, point: Floats, colour: Sequence[int], offset: float | None = 10) -> None:
        """Up and to the right of the point by `offset`, or with None centred on it."""
        scale, thickness = 0.5 * self._unit, round(self._unit)
        (width, height), _ = cv2.getTextSize(words, _FONT, scale, thickness)
        shift = [-width / 2, height / 2] if offset is None else offset * self._unit * np.array([1, -1])
        wanted = point * self._size + shift
        x, y = np.clip(wanted, [2, height + 3], self._size - [width + 2, 4]).astype(int).tolist()
        x = max(x, 2)
        cv2.rectangle(self.image, (x - 2, y - height - 3), (x + width + 2, y + 4), _BLACK, cv2.FILLED)
        cv2.putText(self.image, words, (x, y), _FONT, scale, colour, thickness, cv2.LINE_AA)


def draw_keypoints(image: Pixels, keypoints: Keypoints) -> Pixels:
    canvas = _Canvas(image)
    for point, kind in zip(keypoints.xy, keypoints.classes, strict=True):
        canvas.ring(point, 6, _LABEL if kind == DART else _WIRE)
        if kind != DART:
            canvas.text(CALIBRATION_NAMES[kind - 1], point, _WIRE)
    return canvas.image


def draw_prediction(image: Pixels, prediction: Prediction) -> Pixels:
    """The fitted wires, the sector numbers, the tips and their segments."""
    canvas, board = _Canvas(image), prediction.board
    if projection := prediction.projection:
        rings = polar_to_board(np.array(board.radii_mm)[:, None], np.linspace(0, 360, 121))
        spokes = polar_to_board(np.linspace(board.bull_mm, board.double_outer_mm, 12), WIRE_DEGREES[:, None])
        for wires in (rings, spokes):
            canvas.lines(projection.to_image(wires), _WIRE)
        places = polar_to_board(_NUMBERS_RADIUS * board.double_outer_mm, WIRE_DEGREES + SECTOR_DEGREES / 2)
        for number, place in zip(SECTORS, projection.to_image(places), strict=True):
            canvas.text(str(number), place, _WIRE, offset=None)
        for point in projection.calibration:
            canvas.ring(point, 4, _WIRE)
        for tip in prediction.tips:
            canvas.text(board.score_at(*projection.to_board(tip)).segment, tip, _PREDICTION)
    for tip in prediction.tips:
        canvas.ring(tip, 4, _PREDICTION)
    return canvas.image


def draw_outcome(image: Pixels, outcome: Outcome, labelled_tips: Floats) -> Pixels:
    """The prediction in magenta, the labelled tips in green, and both totals."""
    canvas = _Canvas(draw_prediction(image, outcome.prediction))
    for tip in labelled_tips:
        canvas.ring(tip, 8, _LABEL)
    predicted = outcome.predicted_total if outcome.board_found else "no board"
    return add_caption(canvas.image, f"labelled {outcome.labelled_total}, predicted {predicted}")


def add_caption(image: Pixels, words: str) -> Pixels:
    canvas = _Canvas(image)
    canvas.text(words, np.zeros(2), _WHITE, offset=0)
    return canvas.image


def tile(images: Sequence[Pixels], columns: int = 4) -> Pixels:
    """Lays images of one size out in rows."""
    columns = min(columns, len(images))
    blanks = [np.zeros_like(images[0])] * (columns * math.ceil(len(images) / columns) - len(images))
    cells = [*images, *blanks]
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
