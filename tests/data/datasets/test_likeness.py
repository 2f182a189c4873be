from unittest import mock

import cv2
import numpy as np

from dartlit.data.datasets.likeness import Thumbnail, find_twins
from dartlit.data.labels.rows import Row

BOARD = np.random.default_rng(0).integers(60, 200, (64, 64), np.uint8)


def fixed_camera(count):
    """One board, with a different dart in each photo, and all their tips in one hole."""
    small = []
    for x, y in np.random.default_rng(0).permutation(np.mgrid[:60, :60].reshape(2, -1).T)[:count].tolist():
        cells = BOARD.copy()
        cells[y : y + 4, x : x + 4] = 0
        small.append(Thumbnail(cells, 0.8))
    return small


def twins(small, splits):
    rows = [Row(str(index), "", f"{index}.jpg", (None,) * 4, ((0.5, 0.5),)) for index in range(len(small))]
    return {int(own.second.id): (int(own.first.id), own.identical) for own in find_twins(rows, splits, small)}


def test_noisy_copies_are_found_among_photos_that_all_look_alike():
    small, rng = fixed_camera(1000), np.random.default_rng(1)
    small += [Thumbnail(own.cells + rng.integers(0, 3, (64, 64), np.uint8), 0.79) for own in small[::20]]
    assert twins(small, ["train"] * 1050) == {1000 + index: (20 * index, True) for index in range(50)}


def test_all_but_the_first_of_many_copies_are_named():
    found = twins(fixed_camera(3) * 30, ["train"] * 87 + ["val"] * 3)
    assert sorted(found) == list(range(3, 90))
    assert all(first % 3 == second % 3 for second, (first, _) in found.items())


def test_comparisons_grow_as_the_photos_do():
    counts = []
    for count in (100, 1000):
        with (
            mock.patch("cv2.norm", wraps=cv2.norm) as norm,
            mock.patch("cv2.absdiff", wraps=cv2.absdiff) as diff,
        ):
            twins(fixed_camera(count), ["train", "val"] * (count // 2))
        counts.append(norm.call_count + diff.call_count)
    assert counts[1] < 15 * counts[0]
