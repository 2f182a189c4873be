"""Invents labels, and draws the lifelike picture that a row of labels describes."""

import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from dartlit.data.labels.rows import Row, SplitName
from dartlit.data.sample import JOINTS
from dartlit.data.synthetic.lifelike.face import draw_face
from dartlit.data.synthetic.lifelike.intruders import random_arm
from dartlit.data.synthetic.lifelike.room import draw_mount, draw_wall, hang
from dartlit.data.synthetic.lifelike.sensor import photograph
from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.data.synthetic.lifelike.throws import Throws, crowd, random_tips
from dartlit.data.synthetic.lifelike.view import (
    View,
    random_calibration,
    random_distance,
    random_rig_calibration,
)
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.detections import DART, Keypoints
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.visits import DARTS_A_VISIT

_NO_BOARD, _ARM, _FILLS_PHOTO = 0.02, 0.05, 0.2
# Of each ring's radius, from the bull outwards: as they are, through lenses, and on plastic boards.
_RING_SCALES = np.array(
    [
        *[(1, 1, 1, 1, 1, 1)] * 3,
        (0.96, 0.96, 0.973, 0.976, 0.995, 1),
        (1.03, 1.03, 1.02, 1.018, 1.003, 1),
        (1.1, 1.1, 1.067, 1.06, 1.011, 1),
        (1.25, 1.2, 0.93, 0.965, 0.985, 1),
        (1.35, 1.15, 0.96, 1.0, 0.975, 1),
    ]
)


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

    def __init__(
        self, row: Row, size: int, seed: int, board: Board, rng: np.random.Generator | None = None
    ) -> None:
        """With `rng`, the row gets another board, other darts and another light each time."""
        row_rng = _scene_rng(seed, row.path)
        distance_mm, rng = random_distance(row_rng), rng or row_rng
        xy, classes = row.keypoints
        self.size, self.calibration = size, Keypoints(xy[classes != DART], classes[classes != DART])
        self._bare, self._throws = draw_wall(size, rng), None
        if row.calibration_xy is not None:
            view = View.guess(row.calibration_xy, size, distance_mm, board, rng)
            draw_mount(self._bare, view, rng)
            tips_mm = project(np.linalg.inv(view.board_to_px), row.tips_xy * size - 0.5)
            hang(self._bare, draw_face(_other_rings(board, tips_mm, rng), round(1.15 * size), rng), view)
            self._throws = Throws(self._bare, view, tips_mm, rng)
        self.arm = random_arm(size, rng) if rng.random() < _ARM else None
        x, y = (xy * size).clip(0, size - 1).astype(int).T
        if self.arm and self.arm.rgba[y, x, 3].any():
            self.arm = None
        self._in_photo = _random_photo_edges(row, size, rng)
        self._sensor_seed = int(rng.integers(2**62))

    @cached_property
    def joints(self) -> Floats:
        """The darts', `[N, JOINTS, 2]`, as fractions of the image."""
        return (self._throws.joints_px + 0.5) / self.size if self._throws else np.empty((0, JOINTS, 2))

    def photograph(
        self,
        shown: Iterable[int] | None = None,
        knocks: Mapping[int, float] = {},
        intruder: Sprite | None = None,
        frame: int = 0,
    ) -> Pixels:
        """With all of the row's darts, or with those `shown`. Each `frame` has its own noise."""
        image, shown = self._bare.copy(), range(len(self.joints)) if shown is None else shown
        sprites = self._throws.stand(image, shown, knocks) if self._throws else []
        for sprite in filter(None, (*sprites, intruder or self.arm)):
            lay_over(image, sprite)
        camera, noise = (np.random.default_rng([self._sensor_seed, key]) for key in (0, 1 + frame))
        picture = np.zeros_like(image)
        picture[self._in_photo] = photograph(image, camera, noise)[self._in_photo]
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


def _other_rings(board: Board, tips_mm: Floats, rng: np.random.Generator) -> Board:
    """Those of a wide lens or of a plastic board. The calibration points stay where they are.

    A picture that can be scored keeps the board's own where a dart would lie in another segment.
    """
    # Sorted, as a board of the user's own may have rings so narrow that they would cross.
    seen = Board(*np.sort(board.radii_mm * _RING_SCALES[rng.integers(len(_RING_SCALES))]).tolist())
    is_true = all(seen.score_at(*tip) == board.score_at(*tip) for tip in tips_mm)
    return seen if is_true or len(tips_mm) > DARTS_A_VISIT else board
