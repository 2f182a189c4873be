import numpy as np
import pytest
import torch
from torchvision.ops import batched_nms, nms

from dartlit.domain.detections import Detections, suppress
from dartlit.models.boxes import Boxes, pairwise_iou
from dartlit.models.point.coder import VoteCoder
from dartlit.models.tiny.coder import GridCoder

IOU = GridCoder(32).overlaps


@pytest.mark.parametrize("per_class", [True, False])
@pytest.mark.parametrize("count", [0, 1, 300])
def test_nms_agrees_with_torchvision(count, per_class):
    rng = np.random.default_rng(count)
    corner = rng.random((count, 2))
    found = Boxes.of(
        np.hstack([corner, corner + rng.uniform(0.05, 0.3, (count, 2))]),
        rng.random(count),
        rng.integers(5, size=count),
    )
    boxes, scores, classes = map(torch.from_numpy, (found.corners, found.confidences, found.classes))
    kept = batched_nms(boxes, scores, classes, 0.3) if per_class else nms(boxes, scores, 0.3)
    np.testing.assert_array_equal(suppress(found, IOU, 0.3, per_class).corners, found.corners[kept.numpy()])


def test_the_earlier_of_two_tied_boxes_wins():
    tied = Boxes.of(np.array([[0, 0, 1, 1], [0, 0, 1, 0.9]]), np.full(2, 0.5), np.zeros(2, int))
    assert suppress(tied, IOU, 0.3).corners.tolist() == [[0, 0, 1, 1]]


def test_an_overlap_equal_to_the_threshold_is_kept():
    pair = Boxes.of(np.array([[0, 0, 1, 1], [0, 0, 1, 0.5]]), np.array([0.9, 0.8]), np.zeros(2, int))
    assert len(suppress(pair, IOU, 0.5)) == 2


def test_points_overlap_as_their_squares_would():
    coder = VoteCoder(32, box_size=0.3)
    points = Detections(np.random.default_rng(0).random((40, 2)), np.ones(40), np.zeros(40, int))
    squares = coder.corners(points)
    np.testing.assert_allclose(coder.overlaps(points), pairwise_iou(squares, squares), atol=1e-12)
