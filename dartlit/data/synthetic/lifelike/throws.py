"""Darts and their shadows, on a rendered board or on a photo of a real one."""

from typing import NamedTuple

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.dart import JOINTS, Dart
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


class Throw(NamedTuple):
    sprites: list[Sprite]  # the farthest first
    joints_px: Floats  # [N, JOINTS, 2]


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


def _random_lamp(rng: np.random.Generator) -> Floats:
    """Mostly overhead."""
    return np.append(polar_to_board(rng.uniform(100, 1500), rng.normal(0, 70)), -rng.uniform(500, 1200))


def throw_darts(image: Pixels, view: View, tips_mm: Floats, rng: np.random.Generator) -> Throw:
    """Draws the shadows at once, and gives the darts for the caller to lay over them."""
    styles = [random_style(rng) for _ in range(0, len(tips_mm), _DARTS_A_SET)]
    darts = [
        Dart(styles[index // _DARTS_A_SET], tip, _random_lean(view, tip, rng), rng)
        for index, tip in enumerate(tips_mm)
    ]
    lamps = [_random_lamp(rng) for _ in range(rng.choice([1, 2, 3], p=(0.65, 0.25, 0.1)))]
    if darts and rng.random() < 0.6:
        _cast_shadows(image, view, darts, lamps, rng)
    darts.sort(key=lambda dart: -np.linalg.norm(dart.tip - view.eye_mm))
    mirror = Mirror(image, view, rng)
    joints = np.reshape([dart.joints for dart in darts], (-1, JOINTS, 3))
    return Throw([dart.sprite(view, lamps[0], mirror, len(image)) for dart in darts], view.project(joints))


def _cast_shadows(
    image: Pixels, view: View, darts: list[Dart], lamps: list[Floats], rng: np.random.Generator
) -> None:
    # At half the size, which is as sharp as a shadow gets.
    halve = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
    shadows = np.full((max(1, image.shape[0] // 2),) * 2, 255, np.uint8)
    for lamp in lamps:
        depth, from_lamp = int(rng.uniform(30, 170) / len(lamps)), View(halve @ view.board_to_px, lamp)
        for dart in darts:
            dart.cast_shadow(shadows, from_lamp, depth)
    soft = cv2.resize(cv2.GaussianBlur(shadows, (0, 0), 0.5 + 3 * rng.random() ** 2), image.shape[:2])
    cv2.multiply(image, cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB), image, scale=1 / 255)
