import cv2
import numpy as np
import pytest

from dartlit.domain.detections import DART, Keypoints
from dartlit.inference.detector import Detector
from dartlit.models.point import Point
from dartlit.models.point.coder import NEARNESS, TIP, VoteCoder
from tests.running import manifest_of
from tests.scenes import CLEAR_ROW

TIPS = CLEAR_ROW.tips_xy


def spots(tips, size):
    x = (np.arange(size) + 0.5 - size * tips[:, None, None, 0]) ** 2
    y = (np.arange(size)[:, None] + 0.5 - size * tips[:, None, None, 1]) ** 2
    return (250 * np.exp(-(x + y) / 4).max(axis=0)).astype(np.uint8)[..., None].repeat(3, axis=2)


def maps_of(keypoints, size, doubted=()):
    (head,) = VoteCoder(size).encode(keypoints)
    for column, row in (np.reshape(doubted, (-1, 2)) * size / 8).astype(int):
        head[TIP, row - 2 : row + 3, column - 2 : column + 3] *= 0.35
    nearness = head[NEARNESS].clip(1e-4, 1 - 1e-4)
    head[NEARNESS] = np.log(nearness / (1 - nearness))
    return [head]


def spot_finder(image):
    """A net that is never wrong."""
    count, blobs = cv2.connectedComponents((image[..., 0] > 0).astype(np.uint8))
    moments = [cv2.moments(image[..., 0] * (blobs == blob)) for blob in range(1, count)]
    xy = np.reshape([(m["m10"] / m["m00"], m["m01"] / m["m00"]) for m in moments], (-1, 2)) + 0.5
    return maps_of(Keypoints(xy / len(image), np.full(len(xy), DART)), len(image))


def read(tips, doubted, in_image, size=640, run=spot_finder, second_look=True):
    family = Point(second_look=second_look)
    first = Keypoints(
        np.vstack([CLEAR_ROW.calibration_xy, tips]), np.array([1, 2, 3, 4] + [DART] * len(tips))
    )
    model = Detector(manifest_of(family, size), family, run)
    return model.select(model.detect(spots(in_image, size), maps_of(first, size, doubted)))


@pytest.mark.parametrize("size", [480, 640, 736])
def test_a_doubted_tip_that_other_views_show_is_sure_and_in_its_place(size):
    seen = read(TIPS, TIPS[0], TIPS, size)
    assert seen.confidences.min() > 0.6
    assert np.abs(np.sort(seen.tips, axis=0) - np.sort(TIPS, axis=0)).max() * size < 0.1
    assert np.abs(seen.calibration - CLEAR_ROW.calibration_xy).max() * size < 0.01


def test_a_doubted_tip_that_no_other_view_shows_is_dropped():
    assert len(read(TIPS, TIPS[0], TIPS[1:], second_look=False).tips) == 2
    np.testing.assert_allclose(read(TIPS, TIPS[0], TIPS[1:]).tips, TIPS[1:], atol=2e-4)


def test_tips_that_share_their_tiles_are_not_counted_twice():
    group = TIPS[0] + [(0, 0), (0.04, 0), (0.02, -0.05)]
    seen = read(group, group[0], group)
    assert len(seen.tips) == 3
    assert seen.confidences.max() < 0.83


@pytest.mark.parametrize("case", [{"second_look": False}, {"size": 288}])
def test_the_net_runs_once_without_leave_or_room(case):
    images = []
    seen = read(**{"tips": TIPS, "doubted": TIPS[0], "in_image": TIPS, "run": images.append} | case)
    assert (len(images), len(seen.tips)) == (0, 2)
