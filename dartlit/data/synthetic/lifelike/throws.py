"""Darts and their shadows, on a rendered board or on a photo of a real one."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.data.sample import JOINTS
from dartlit.data.synthetic.lifelike.dart import Dart
from dartlit.data.synthetic.lifelike.dart_style import random_style
from dartlit.data.synthetic.lifelike.mirror import Mirror
from dartlit.data.synthetic.lifelike.sprite import Sprite
from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board, polar_to_board

_DARTS_A_SET = 3
# Two barrels cannot stand closer.
_CLOSEST_MM = 5.0
_THROWERS_CONE = 0.38  # a tangent
# Darts that droop or were pushed in by hand, and those of a camera on its head. Their tails point down.
_ANY_WAY = 0.12


def random_tips(rng: np.random.Generator, count: int, board: Board, trebles_p: float = 0.0) -> Floats:
    """In millimetres. Some stand in tight groups, and a few among the numerals."""
    reach = board.double_outer_mm * np.where(rng.random(count) < 0.12, 1.27, 1.03)
    # With no trebles it draws no more numbers: a stored run resumes only on the same rows.
    aimed_mm = np.zeros(count)
    if trebles_p:
        aimed_mm = rng.normal((board.treble_inner_mm + board.treble_outer_mm) / 2, 9, count)
        aimed_mm *= rng.random(count) < trebles_p
    radii = np.where(aimed_mm, aimed_mm, reach * rng.random(count) ** 0.55)
    tips = polar_to_board(radii, rng.uniform(0, 360, count))
    beside = polar_to_board(_CLOSEST_MM + rng.exponential(12, count), rng.uniform(0, 360, count))
    for index in np.flatnonzero(rng.random(count) < 0.2):
        if index % _DARTS_A_SET and np.hypot(*(tips[index - 1] + beside[index])) < reach[index]:
            tips[index] = tips[index - 1] + beside[index]
    return tips


def _random_lean(view: View, tip_mm: Floats, rng: np.random.Generator) -> Floats:
    to_eye = (view.eye_mm[:2] - tip_mm) / -view.eye_mm[2]
    # From near the thrower's place, many darts are seen from straight behind. They take the most learning.
    if np.hypot(*to_eye) < _THROWERS_CONE and rng.random() < 0.55:
        return np.asarray(rng.normal(to_eye - (0, 0.03), rng.choice([0.045, 0.09])))
    # Thrown darts come down into the board, so most tails point up.
    spread = rng.choice([0.55, 1.0, 2.0], p=(0.4, 0.48, 0.12))
    return np.asarray(np.clip(rng.normal((0, -0.13), (0.1 * spread, 0.16 * spread)), -0.9, 0.8))


def crowd(tips: Floats, rng: np.random.Generator) -> Floats:
    """Moves some sets of darts to where players aim: the bull, or one spot."""
    tips = tips.copy()
    for start in range(0, len(tips), _DARTS_A_SET):
        kind, own = rng.random(), tips[start : start + _DARTS_A_SET]
        # A second set in the bull would bury the first.
        aim = np.zeros(2) if kind < 0.45 and not start else own[0] if kind > 0.75 else None
        if aim is not None:
            moved = rng.normal(aim, rng.uniform(7, 18), own.shape)
            gaps = np.linalg.norm(moved[:, None] - moved, axis=2) + _CLOSEST_MM * np.eye(len(own))
            own[:] = moved if gaps.min() >= _CLOSEST_MM else np.vstack([moved[:1], own[1:]])
    return tips


class _Lamp(NamedTuple):
    place_mm: Floats
    depth: int  # of its shadows, of 255


def _random_lamps(rng: np.random.Generator) -> list[_Lamp]:
    kind = rng.random()
    if kind < 0.12:  # a ring light
        places = polar_to_board(rng.uniform(280, 360), rng.uniform(0, 360) + np.arange(4) * 90)
        return [_Lamp(np.append(place, -rng.uniform(220, 320)), int(rng.uniform(0, 25))) for place in places]
    if kind < 0.3:  # one bare lamp, close by
        place = polar_to_board(rng.uniform(150, 700), rng.uniform(0, 360))
        return [_Lamp(np.append(place, -rng.uniform(350, 800)), int(rng.uniform(110, 215)))]
    # Mostly overhead.
    count, casts = rng.choice([1, 2, 3], p=(0.65, 0.25, 0.1)), rng.random() < 0.6
    places = polar_to_board(rng.uniform(100, 1500, count), rng.normal(0, 70, count))
    return [
        _Lamp(np.append(place, -rng.uniform(500, 1200)), int(casts * rng.uniform(30, 170) / count))
        for place in places
    ]


class Throws:
    """All is drawn by lot at the start, so any of the darts can be shown, and look the same each time."""

    def __init__(
        self,
        image: Pixels,
        view: View,
        tips_mm: Floats,
        rng: np.random.Generator,
        lamps_rng: np.random.Generator | None = None,
    ) -> None:
        """`image` is the board that the darts mirror. `lamps_rng` keeps the light the same for several."""
        self._view, self._size, self._tips_mm = view, len(image), tips_mm
        self._styles = [random_style(rng) for _ in range(0, len(tips_mm), _DARTS_A_SET)]
        self._leans = [_random_lean(view, tip, rng) for tip in tips_mm]
        for index in np.flatnonzero(rng.random(len(tips_mm)) < _ANY_WAY):
            self._leans[index] = polar_to_board(rng.uniform(0.15, 0.75), rng.normal(180, 70))
        self._knocks, self._seed = rng.normal(0, 0.06, tips_mm.shape), int(rng.integers(2**62))
        lamps_rng = lamps_rng or rng
        self._lamps, self._softness = _random_lamps(lamps_rng), 0.5 + 3 * lamps_rng.random() ** 2
        self._mirror = Mirror(image, view, rng)
        self._made: dict[tuple[int, float], tuple[Dart, Sprite]] = {}

    @property
    def joints_px(self) -> Floats:
        """`[N, JOINTS, 2]`."""
        joints = [self._make(index, 0)[0].joints for index in range(len(self._tips_mm))]
        return self._view.project(np.reshape(joints, (-1, JOINTS, 3)))

    def stand(self, image: Pixels, shown: Iterable[int], knocks: Mapping[int, float] = {}) -> list[Sprite]:
        """Draws the shadows at once, and gives the darts, the farthest first, to be laid over them.

        With a knock of 1, a dart leans a little another way.
        """
        made = [self._make(index, knocks.get(index, 0)) for index in shown]
        if made and any(lamp.depth for lamp in self._lamps):
            self._cast_shadows(image, [dart for dart, _ in made])
        made.sort(key=lambda pair: -np.linalg.norm(pair[0].tip - self._view.eye_mm))
        return [sprite for _, sprite in made]

    def _make(self, index: int, knock: float) -> tuple[Dart, Sprite]:
        if (index, knock) not in self._made:
            style, lean = (
                self._styles[index // _DARTS_A_SET],
                self._leans[index] + knock * self._knocks[index],
            )
            dart = Dart(style, self._tips_mm[index], lean, np.random.default_rng([self._seed, index]))
            sprite = dart.sprite(self._view, self._lamps[0].place_mm, self._mirror, self._size)
            self._made[index, knock] = dart, sprite
        return self._made[index, knock]

    def _cast_shadows(self, image: Pixels, darts: list[Dart]) -> None:
        # At half the size, which is as sharp as a shadow gets.
        halve = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
        shadows = np.full((max(1, image.shape[0] // 2),) * 2, 255, np.uint8)
        for lamp in self._lamps:
            from_lamp = View(halve @ self._view.board_to_px, lamp.place_mm)
            for dart in darts:
                dart.cast_shadow(shadows, from_lamp, lamp.depth)
        soft = cv2.resize(cv2.GaussianBlur(shadows, (0, 0), self._softness), image.shape[:2])
        cv2.multiply(image, cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB), image, scale=1 / 255)
