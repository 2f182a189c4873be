from dataclasses import replace

import cv2
import numpy as np
import pytest

from dartlit.data.sample import Sample
from dartlit.data.synthetic.lifelike import face, number_ring, sensor, sisal
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.training.data.pasting import Paster, Pasting
from tests.scenes import CLEAR_ROW

SIZE = 640
BARE_ROW = replace(CLEAR_ROW, tips=())
BARE = draw_row(BARE_ROW, SIZE, 0, STANDARD_BOARD)
ROWS = [replace(BARE_ROW, name=f"{n}.jpg", tips=((0.25 + 0.07 * n, 0.4 + 0.03 * n),)) for n in range(7)]
BLUE = (0, 0, 255)


class BlueDarts:
    """One board, with a blue bar that starts at each tip."""

    def read(self, row, size):
        tip = (row.tips_xy[0] * size).astype(int)
        return cv2.line(BARE.copy(), tip.tolist(), (tip + np.array([0, -50])).tolist(), BLUE, 9)


def pasted(pasting, row=BARE_ROW, seeds=range(12), relight=True, image=BARE):
    paster = Paster(pasting, ROWS, BlueDarts(), len(image), STANDARD_BOARD, relight)
    samples = [
        paster(Sample.of(image, row.keypoints, row.folder), np.random.default_rng(seed)) for seed in seeds
    ]
    return [(sample.image, sample.keypoints) for sample in samples]


def at(image, point):
    x, y = (point * SIZE).astype(int)
    return image[y, x].astype(int)


def test_own_darts_are_pasted_with_their_tips_on_the_labels():
    colours = [at(image, tip) for image, points in pasted(Pasting(own_darts=2)) for tip in points.xy[4:]]
    assert len(colours) > 5
    assert all(blue > 180 and red < 30 and green < 30 for red, green, blue in colours)


@pytest.mark.parametrize("relight", [True, False])
def test_own_darts_vary_in_their_light_only_when_asked(relight):
    samples = pasted(Pasting(own_darts=1), seeds=range(24), relight=relight)
    blues = [image[..., 2][image[..., 0] == 0].max() for image, points in samples if len(points.xy) > 4]
    assert (min(blues) < 240) == relight


def test_own_darts_stay_in_their_folder():
    samples = pasted(Pasting(own_darts=2), replace(BARE_ROW, folder="another camera"))
    assert all(len(points.xy) == 4 for _, points in samples)


def test_rendered_darts_change_the_photo_at_their_labels_and_leave_the_cached_one():
    before = BARE.copy()
    samples = pasted(Pasting(rendered_darts=3))
    assert {len(points.xy) - 4 for _, points in samples} == {0, 1, 2, 3}
    for image, points in samples:
        changed = cv2.dilate(cv2.absdiff(image, BARE), np.ones((3, 3), np.uint8))
        assert all(at(changed, tip).any() for tip in points.xy[4:])
        assert np.array_equal(points.xy[:4], BARE_ROW.calibration_xy)
    assert np.array_equal(BARE, before)


def test_wear_changes_the_photo_and_neither_its_labels_nor_the_cached_one():
    before = BARE.copy()
    for image, points in pasted(Pasting(wear_p=1), seeds=range(3)):
        assert cv2.absdiff(image, BARE).max() > 10
        assert np.array_equal(points.xy, BARE_ROW.calibration_xy)
    assert np.array_equal(BARE, before)


def test_a_set_of_many_photos_gets_less_pasting():
    samples = pasted(Pasting(scene_p=1, few_photos=1), seeds=range(70))
    assert 4 <= sum(image is not BARE for image, _ in samples) <= 18


def test_a_photo_without_a_board_gets_no_darts():
    row = replace(BARE_ROW, calibration=(None,) * 4)
    assert all(image is BARE and not len(points.xy) for image, points in pasted(Pasting(3, 3), row))


@pytest.mark.parametrize("pasting", [Pasting(4, 4), Pasting(scene_p=1)])
def test_a_seed_repeats(pasting):
    first, again, other = (image for image, _ in pasted(pasting, seeds=(1, 1, 2)))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_scenes_and_wear_in_turn_draw_no_texture_twice():
    modules = (face, number_ring, sensor, sisal)
    caches = [part for module in modules for part in vars(module).values() if hasattr(part, "cache_info")]
    for cache in caches:
        cache.cache_clear()
    pasted(
        Pasting(rendered_darts=1, scene_p=0.5, wear_p=1), seeds=range(120), image=cv2.resize(BARE, (160, 160))
    )
    drawn = {cache.__name__: cache.cache_info().misses for cache in caches}
    assert drawn == {cache.__name__: cache.cache_info().currsize for cache in caches}
    assert drawn["_seams"] > 10
