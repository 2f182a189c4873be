import numpy as np
import pytest
from scipy.special import softmax

from dartlit.domain.detections import Keypoints
from dartlit.domain.selection import Selection
from dartlit.models.ssd.coder import VARIANCES, PriorCoder
from tests.oracles import ncnn_rows, run_layer

CODER = PriorCoder(64, box_size=0.2)
PRIORS = 64 + 16 + 4


def both(locations, logits, confidence=0.3, iou=0.45, nms_top_k=100, keep_top_k=200):
    selection = Selection(confidence, confidence, iou, True, nms_top_k, keep_top_k)
    layer = f"DetectionOutput det 3 1 in0 in1 in2 out 0=6 1={iou} 2={nms_top_k} 3={keep_top_k} 4={confidence}"
    priors = np.array([CODER.prior_corners.ravel(), np.tile(VARIANCES, PRIORS)])
    theirs = run_layer(layer, [locations.ravel(), softmax(logits, axis=1).ravel(), priors])
    return ncnn_rows(selection.keep(CODER.decode([locations, logits], confidence), CODER.overlaps)), theirs


def background():
    return np.tile([9.0, 0, 0, 0, 0, 0], (PRIORS, 1))


@pytest.mark.parametrize(
    "settings", [{}, {"confidence": 0.1, "iou": 0.2}, {"nms_top_k": 4}, {"keep_top_k": 7}]
)
def test_decoding_agrees_with_ncnn(settings):
    rng = np.random.default_rng(0)
    ours, theirs = both(rng.normal(0, 1.5, (PRIORS, 4)), rng.normal(0, 2, (PRIORS, 6)), **settings)
    assert len(ours) >= 7
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_no_detections():
    ours, theirs = both(np.zeros((PRIORS, 4)), background())
    assert ours.shape == theirs.shape == (0, 6)


def test_ties():
    """ncnn's sort leaves the order of tied rows open, so they are compared as sets."""
    locations, logits = np.zeros((PRIORS, 4)), background()
    logits[[0, 4, 5, 36], 1] = 12
    logits[36, 2] = 12
    locations[5, 0] = -1 / 8 / 0.2 / 0.1  # on top of prior 4
    ours, theirs = both(locations, logits)
    assert len(ours) == 4
    np.testing.assert_allclose(*(sorted(rows.round(4).tolist()) for rows in (ours, theirs)), atol=2e-4)


@pytest.mark.parametrize("size", [64, 512, 800])
def test_every_keypoint_comes_back_even_from_a_tight_group(size):
    coder = PriorCoder(size)
    points = Keypoints(
        np.array([[0.5, 0.5], [0.5005, 0.5], [0.5, 0.5005], [0.001, 0.999]]), np.array([0, 0, 3, 1])
    )
    read = coder.read_targets(coder.encode(points))
    found = {(*xy.round(4).tolist(), kind) for xy, kind in zip(read.xy, read.classes, strict=True)}
    assert found == {(*xy, kind) for xy, kind in zip(points.xy.tolist(), points.classes, strict=True)}


def test_every_scale_can_match():
    labels = PriorCoder(800).encode(Keypoints(np.full((1, 2), 12.5 * 32 / 800 + 0.005), np.array([0])))[1]
    assert all(scale.any() for scale in np.split(labels, [100**2, 100**2 + 50**2]))
