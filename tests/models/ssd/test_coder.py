import cv2
import numpy as np
import pytest
import torch
from scipy.special import softmax

from dartlit.domain.detections import Keypoints
from dartlit.domain.selection import Selection
from dartlit.models.ssd.coder import VARIANCES, PriorCoder
from dartlit.models.ssd.loss import PriorLoss
from tests.oracles import ncnn_rows, opencv_detection_output, run_layer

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


@pytest.mark.skipif(cv2.getVersionMajor() < 5, reason="older ones cannot load the layer from ONNX")
@pytest.mark.parametrize("background_id", [0, 2, 5])
def test_any_background_id_agrees_with_opencv(background_id):
    coder, rng = PriorCoder(64, 0.2, background_id=background_id), np.random.default_rng(0)
    locations, logits = rng.normal(0, 1.5, (PRIORS, 4)), rng.normal(0, 2, (PRIORS, 6))
    priors = [coder.prior_corners.ravel(), np.tile(VARIANCES, PRIORS)]
    theirs = opencv_detection_output(
        [locations.ravel(), softmax(logits, axis=1).ravel(), priors],
        num_classes=6,
        background_label_id=background_id,
        share_location=1,
        code_type="CENTER_SIZE",
        confidence_threshold=0.3,
        nms_threshold=0.45,
        top_k=100,
        keep_top_k=200,
    )
    # Its label is the column, and ours the class plus one.
    theirs[:, 0] += theirs[:, 0] < background_id
    ours = Selection(0.3, 0.3, 0.45).keep(coder.decode([locations, logits], 0.3), coder.overlaps)
    assert len(ours) > 20
    np.testing.assert_allclose(ncnn_rows(ours), theirs[np.argsort(-theirs[:, 1])], atol=1e-5)


def test_moving_the_background_changes_neither_targets_nor_loss():
    points = Keypoints(np.array([[0.2, 0.2], [0.5, 0.5], [0.8, 0.8]]), np.array([0, 2, 4]))
    locations, logits = torch.randn(1, PRIORS, 4), torch.randn(1, PRIORS, 6)
    results = []
    for background_id, columns in ((0, [0, 1, 2, 3, 4, 5]), (3, [1, 2, 3, 0, 4, 5])):
        coder = PriorCoder(64, 0.2, background_id=background_id)
        targets = coder.encode(points)
        batch = [torch.tensor(target)[None] for target in targets]
        loss = PriorLoss(calibration=0.3)([locations, logits[..., columns]], batch, coder)
        results.append([*map(float, loss.values()), *coder.read_targets(targets).classes])
    assert results[1] == pytest.approx(results[0])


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
