from dataclasses import replace

import cv2
import numpy as np
import pytest

from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.inference.alignment import align
from tests.scenes import CLEAR_ROW, clutter

EMPTY = cv2.GaussianBlur(draw_row(replace(CLEAR_ROW, tips=()), 640, 0, STANDARD_BOARD), (0, 0), 1)
THROWN = cv2.line(EMPTY.copy(), (300, 200), (340, 120), (0, 0, 255), 9)


def moved(degrees, zoom, shift):
    warp = cv2.getRotationMatrix2D((320, 320), degrees, zoom) + np.array([[0, 0, shift], [0, 0, -shift / 2]])
    return cv2.warpAffine(EMPTY, warp, (640, 640), borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(
    "before",
    [
        EMPTY,
        moved(0, 1, 0.6),
        moved(1.5, 1.02, 20),
        (255 * (EMPTY / 255) ** 1.4 * [0.7, 0.8, 0.9]).astype(np.uint8),
        (moved(0, 1, 3) * np.linspace(0.7, 1, 640)[:, None]).astype(np.uint8),
    ],
    ids=["the same", "a slip", "a knock", "exposure", "a shadow"],
)
def test_only_the_dart_is_left_to_differ(before):
    left = cv2.absdiff(align(before, THROWN), THROWN).max(axis=2)
    dart = (THROWN != EMPTY).any(axis=2)
    assert (left[~dart] > 25).mean() < 0.005
    assert (left[dart] > 25).mean() > 0.99


@pytest.mark.parametrize(
    "before", [clutter(640, 640), 0 * EMPTY, moved(0, 0.5, 0)], ids=["a wall", "black", "far"]
)
def test_another_view_is_refused(before):
    assert align(before, THROWN) is None
