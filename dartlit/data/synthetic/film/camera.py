"""Draws a script's moments as one of its cameras sees them."""

from functools import lru_cache

import cv2
import numpy as np

from dartlit.data.synthetic.film.script import Moment, Script
from dartlit.data.synthetic.lifelike.face import draw_face
from dartlit.data.synthetic.lifelike.intruders import random_arm
from dartlit.data.synthetic.lifelike.room import draw_mount, draw_wall, hang
from dartlit.data.synthetic.lifelike.sensor import add_noise, photograph
from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.data.synthetic.lifelike.throws import Throws
from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board, polar_to_board
from dartlit.domain.homography import project
from dartlit.domain.visits import DARTS_A_VISIT

# Outside the cone in which `Throws` would aim darts at the camera, and so differently for each.
_TILT_DEGREES, _DISTANCE_MM = (34, 55), (650, 1200)
# The share of the picture that the double ring spans.
_RING = 0.62
_MOST_CAMERAS = 3


class FilmCamera:
    """All cameras of a script see one board, with the same darts and lamps."""

    def __init__(self, script: Script, index: int, size: int, board: Board) -> None:
        self._script, self._index, self._size = script, index, size
        self._view, rng = _view_of(script.seed, index, size, board), self._rng(3)
        self._bare = draw_wall(size, rng)
        draw_mount(self._bare, self._view, rng)
        hang(self._bare, draw_face(board, size, self._rng(4)), self._view)
        self._noise = self._rng(5, index)
        self._throws_of, self._scene = lru_cache(1)(self._throws), lru_cache(2)(self._draw_scene)
        self._arm_for = lru_cache(1)(self._arm)

    def shoot(self, moment: Moment) -> Pixels:
        picture = self._scene(tuple(moment.darts.items()), moment.flying).copy()
        if moment.hand:
            dart, reach = moment.hand
            arm, back = self._arm_for(dart)
            left, top = ((1 - reach) * back).astype(int).tolist()
            lay_over(picture, arm._replace(left=left, top=top))
        if moment.shadow:
            cv2.multiply(picture, self._shadow(*moment.shadow), picture, scale=1 / 255)
        picture = cv2.transform(picture, np.diag(moment.light))
        right, down, degrees = (0, 0, 0) if self._index else moment.pose
        if right or moment.shake:
            warp = cv2.getRotationMatrix2D((self._size / 2,) * 2, degrees, 1)
            warp[:, 2] += self._size * np.array([right, down + moment.shake])
            picture = cv2.warpAffine(picture, warp, picture.shape[:2], borderMode=cv2.BORDER_REPLICATE)
        if moment.defocus:
            picture = cv2.GaussianBlur(picture, (0, 0), moment.defocus * self._size)
        return add_noise(picture, 2.0, self._noise)

    def _rng(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([self._script.seed, *keys])

    def _throws(self, visit: int) -> Throws:
        tips_mm = self._script.tips_mm[visit]
        return Throws(self._bare, self._view, tips_mm, self._rng(6, visit), lamps_rng=self._rng(7))

    def _draw_scene(self, darts: tuple[tuple[int, float], ...], flying: int | None) -> Pixels:
        image = self._bare.copy()
        if darts:
            knocks = {dart % DARTS_A_VISIT: knock for dart, knock in darts}
            for sprite in self._throws_of(darts[0][0] // DARTS_A_VISIT).stand(image, knocks, knocks):
                lay_over(image, sprite)
        if flying is not None:
            visit, dart = divmod(flying, DARTS_A_VISIT)
            (sprite,) = self._throws_of(visit).stand(image.copy(), [dart], {dart: 3.0})
            streak = cv2.blur(sprite.rgba, (1, self._size // 25))
            lay_over(image, Sprite(streak, sprite.left, sprite.top - self._size // 12))
        return photograph(image, self._rng(8, self._index), self._rng(11, self._index))

    def _arm(self, dart: int) -> tuple[Sprite, Floats]:
        """With its fingers at the dart, and the shift that takes it out of the picture."""
        rng, tip_mm = self._rng(9, dart, self._index), self._script.tips_mm.reshape(-1, 2)[dart]
        degrees, tip = rng.normal(180, 35), project(self._view.board_to_px, tip_mm) / self._size
        arm = random_arm(self._size, rng, (tip + polar_to_board(0.15, degrees), degrees))
        return arm, polar_to_board(0.9 * self._size, degrees)

    def _shadow(self, who: int, crossed: float) -> Pixels:
        """Of a head and shoulders, from hard to soft."""
        rng, side = self._rng(10, who), 160
        x, y = round(side * (2 * crossed - 0.5)), round(side * rng.uniform(0.3, 0.9))
        light, shade = np.full((side, side, 3), 255, np.uint8), [rng.uniform(110, 210)] * 3
        cv2.circle(light, (x, y), side // 6, shade, cv2.FILLED)
        cv2.ellipse(light, ((x, y + 0.65 * side), (0.8 * side, side), 0), shade, cv2.FILLED)
        return cv2.resize(cv2.GaussianBlur(light, (0, 0), rng.uniform(0.7, 6)), (self._size,) * 2)


def _view_of(seed: int, index: int, size: int, board: Board) -> View:
    """Upright cameras around the board, clear of the line of the throw."""
    first = np.random.default_rng([seed, 2]).uniform(0, 360)
    rng = np.random.default_rng([seed, 2, index + 1])
    tilt, distance_mm = np.radians(rng.uniform(*_TILT_DEGREES)), rng.uniform(*_DISTANCE_MM)
    forward = np.append(polar_to_board(np.sin(tilt), first + 360 * index / _MOST_CAMERAS), np.cos(tilt))
    right = np.array([forward[2], 0, -forward[0]]) / np.hypot(forward[0], forward[2])
    rotation = np.array([right, np.cross(forward, right), forward])
    focal = _RING * size * distance_mm / (2 * board.double_outer_mm)
    lens = np.array([[focal, 0, size / 2], [0, focal, size / 2], [0, 0, 1]])
    return View(lens @ np.column_stack([rotation[:, :2], [0, 0, distance_mm]]), -distance_mm * forward)
