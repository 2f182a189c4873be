"""Invents labels, and draws the lifelike picture that a row of labels describes."""

import zlib
from collections.abc import Collection, Iterable

import numpy as np

from dartlit.data.labels.rows import Row, SplitName
from dartlit.data.synthetic.lifelike.arm import random_arm
from dartlit.data.synthetic.lifelike.dart import JOINTS
from dartlit.data.synthetic.lifelike.face import draw_face
from dartlit.data.synthetic.lifelike.room import draw_mount, draw_wall, hang
from dartlit.data.synthetic.lifelike.sensor import photograph
from dartlit.data.synthetic.lifelike.sprite import lay_over
from dartlit.data.synthetic.lifelike.throws import Throws, crowd, random_tips
from dartlit.data.synthetic.lifelike.view import (
    View,
    random_calibration,
    random_distance,
    random_rig_calibration,
)
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project

_NO_BOARD, _ARM, _FILLS_PHOTO = 0.02, 0.05, 0.2
_BULGES = (-0.04, -0.01, 0.0, 0.0, 0.015, 0.04)


def _scene_rng(seed: int, path: str) -> np.random.Generator:
    """Its first draw is the camera's distance, which the four points alone do not give."""
    return np.random.default_rng([seed, zlib.crc32(path.encode())])


def invent_rows(
    split: SplitName,
    count: int,
    seed: int,
    board: Board,
    most_darts: int = 3,
    trebles_p: float = 0.0,
    rigs_p: float = 0.0,
    groups_p: float = 0.0,
) -> list[Row]:
    """A longer list starts with the rows of a shorter one, and no two splits share a row.

    A chance of 0 draws no number: a stored run resumes only on the same rows.
    """
    rng = np.random.default_rng([seed, zlib.crc32(split.encode()), 1])
    rows = []
    for index in range(count):
        row_id, name = f"{split}-{index}", f"{index:06d}.jpg"
        if rng.random() < _NO_BOARD:
            rows.append(Row(row_id, split, name, (None,) * 4, (), None, split, "renderer"))
            continue
        distance_mm = random_distance(_scene_rng(seed, f"{split}/{name}"))
        is_rig = rigs_p and rng.random() < rigs_p
        calibration = (
            random_rig_calibration(rng, board) if is_rig else random_calibration(rng, distance_mm, board)
        )
        board_to_image = fit_homography(board.calibration_mm, calibration)
        # From the side, darts lie across the board, and a crowd of them would hide most tips.
        sideways = min(1, distance_mm * np.hypot(*board_to_image[2, :2] / board_to_image[2, 2]))
        most = max(min(most_darts, 3), round(most_darts * (1 - 0.7 * sideways)))
        darts = 0 if rng.random() < 0.03 else int(rng.integers(-(-most // 3), most + 1))
        tips_mm = random_tips(rng, darts, board, trebles_p)
        tips = project(
            board_to_image, crowd(tips_mm, rng) if groups_p and rng.random() < groups_p else tips_mm
        )
        tips = tips[(np.abs(tips - 0.5) < 0.5).all(axis=1)]
        points = tuple((x, y) for x, y in np.vstack([calibration, tips]).round(6).tolist())
        rows.append(Row(row_id, split, name, points[:4], points[4:], None, split, "renderer"))
    return rows


def draw_row(row: Row, size: int, seed: int, board: Board) -> Pixels:
    return Scene(row, size, seed, board).photograph()


class Scene:
    """A row's board, light and camera, which stay the same whichever of its darts are shown."""

    def __init__(self, row: Row, size: int, seed: int, board: Board) -> None:
        rng = _scene_rng(seed, row.path)
        distance_mm = random_distance(rng)
        self._bare, self._darts, self._throws = draw_wall(size, rng), len(row.tips), None
        if row.calibration_xy is not None:
            view = View.guess(row.calibration_xy, size, distance_mm, board, rng)
            draw_mount(self._bare, view, rng)
            tips_mm = project(np.linalg.inv(view.board_to_px), row.tips_xy * size - 0.5)
            hang(self._bare, draw_face(_through_lens(board, tips_mm, rng), round(1.15 * size), rng), view)
            self._throws = Throws(self._bare, view, tips_mm, rng)
        self._arm = random_arm(size, rng) if rng.random() < _ARM else None
        x, y = (row.keypoints.xy * size).clip(0, size - 1).astype(int).T
        if self._arm and self._arm.rgba[y, x, 3].any():
            self._arm = None
        self._in_photo = _random_photo_edges(row, size, rng)
        self._sensor_seed = int(rng.integers(2**62))

    @property
    def joints(self) -> Floats:
        """The darts', `[N, JOINTS, 2]`, as fractions of the image."""
        return (self._throws.joints_px + 0.5) / len(self._bare) if self._throws else np.empty((0, JOINTS, 2))

    def photograph(self, shown: Iterable[int] | None = None, knocked: Collection[int] = ()) -> Pixels:
        """With all of the row's darts, or with those `shown`."""
        image, shown = self._bare.copy(), range(self._darts) if shown is None else shown
        sprites = self._throws.stand(image, shown, dict.fromkeys(knocked, 1.0)) if self._throws else []
        for sprite in filter(None, (*sprites, self._arm)):
            lay_over(image, sprite)
        picture = np.zeros_like(image)
        picture[self._in_photo] = photograph(image, np.random.default_rng(self._sensor_seed))[self._in_photo]
        return picture


def _random_photo_edges(row: Row, size: int, rng: np.random.Generator) -> tuple[slice, slice]:
    """The scorer's crop is black where it reaches beyond a photo that the board fills."""
    if row.calibration_xy is None or rng.random() > _FILLS_PHOTO:
        return np.s_[:, :]
    kept = np.vstack([np.reshape(ring_box(row.calibration_xy), (2, 2)), row.tips_xy])
    margins = rng.uniform(0.015, 0.2, (2, 2))
    left, top = ((kept.min(axis=0) - margins[0]) * size).clip(0).astype(int)
    right, bottom = ((kept.max(axis=0) + margins[1]) * size).astype(int)
    return np.s_[top:bottom, left:right]


def _through_lens(board: Board, tips_mm: Floats, rng: np.random.Generator) -> Board:
    """Radial distortion about the bull, which leaves the calibration points where they are.

    It is left out where it would paint a dart into another segment than its label gives.
    """
    bulge, radii = rng.choice(_BULGES), np.array(board.radii_mm)
    seen = Board(*(radii * (1 + bulge * (1 - (radii / radii[-1]) ** 2))).tolist())
    return seen if all(seen.score_at(*tip) == board.score_at(*tip) for tip in tips_mm) else board
