import numpy as np
import pytest

from dartlit import score_darts
from dartlit.domain.detections import Keypoints, suppress
from dartlit.domain.selection import Selection
from dartlit.models.tiny.coder import GridCoder
from tests.oracles import ncnn_rows, run_layer


def keypoints(*points):
    table = np.array(points, dtype=float).reshape(-1, 3)
    return Keypoints(table[:, :2], table[:, 2].astype(int))


def perfect_maps(coder, targets):
    """What a net that had learned the targets exactly would output."""
    maps = []
    for target in targets:
        slots = target.reshape(3, 10, -1)
        raw = np.full_like(slots, -20)
        anchor, cell = np.nonzero(slots[:, 4])
        values = slots[anchor, :, cell]
        offsets = values[:, :2].clip(1e-6, 1 - 1e-6)
        sizes = values[:, 2:4] * target.shape[-1] / coder.anchor_cells
        raw[anchor, :, cell] = np.hstack([np.log(offsets / (1 - offsets)), np.log(sizes), 20 * values[:, 4:]])
        maps.append(raw.reshape(target.shape))
    return maps


def test_layout():
    [target] = GridCoder(800).encode(keypoints((0.505, 0.115, 4)))
    assert target.shape == (30, 50, 50)
    np.testing.assert_allclose(target[10:20, 5, 25], [0.25, 0.75, 0.025, 0.025, 1, 0, 0, 0, 0, 1], atol=1e-6)
    assert np.count_nonzero(target) == 6


def test_a_taken_slot_moves_to_a_free_anchor():
    coder = GridCoder(800)
    crowd = keypoints((0.501, 0.5, 3), (0.505, 0.5, 0), (0.51, 0.5, 0), (0.515, 0.5, 0))
    read = coder.read_targets(coder.encode(crowd))
    assert read.classes.tolist() == [3, 0, 0]
    np.testing.assert_allclose(read.xy, crowd.xy[:3], atol=1e-6)


@pytest.mark.parametrize(
    ("x", "margin", "expected"),
    [(-0.009, 0, [0]), (1.009, 0, [1]), (1, 0, [1]), (-0.011, 0, []), (1.011, 0, []), (0.01, 0.0125, [])],
)
def test_points_at_the_edge(x, margin, expected):
    coder = GridCoder(800, edge_margin=margin)
    read = coder.read_targets(coder.encode(keypoints((x, 0.5, 0))))
    assert read.xy[:, 0].tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [32, 96, 416, 800, 1248])
@pytest.mark.parametrize("strides", [(16,), (16, 32)])
def test_round_trip(size, strides):
    coder, points = GridCoder(size, strides=strides), keypoints((0.123, 0.456, 0), (0.9, 0.8, 2))
    found = suppress(coder.decode(perfect_maps(coder, coder.encode(points)), 0.5), coder.overlaps, 0.3)
    np.testing.assert_allclose(found.xy[np.argsort(found.classes)], points.xy, atol=1e-5)
    np.testing.assert_allclose(found.corners[:, 2:] - found.corners[:, :2], 0.025, atol=1e-5)


def test_every_benchmark_row_gives_its_total_back(benchmark_rows):
    coder = GridCoder(800)
    lost_in_coding, lost_in_nms = [], []
    for row in benchmark_rows:
        total = sum(score.value for score in score_darts(row.calibration, row.tips))
        found = coder.decode(perfect_maps(coder, coder.encode(row.keypoints)), 0.5)
        for iou, lost in ((0.9999, lost_in_coding), (0.3, lost_in_nms)):
            seen = Selection(nms_iou=iou).select(found, coder.overlaps)
            if sum(score.value for score in score_darts(seen.calibration, seen.tips)) != total:
                lost.append(row)
    assert lost_in_coding == []
    d1_test = [f"d1_03_{day}_2020" for day in ("03", "19", "23", "27", "28", "30", "31")]
    d2_test = ["d2_03_03_2020", "d2_02_10_2021", "d2_02_03_2021_2"]
    assert sum(row.folder in d1_test for row in lost_in_nms) <= 3  # of 2,000: PCS 99.85
    assert sum(row.folder in d2_test for row in lost_in_nms) == 0


@pytest.mark.parametrize("strides", [(16,), (16, 32)])
@pytest.mark.parametrize(
    ("confidence", "iou", "some"), [(0.3, 0.3, True), (0.05, 0.45, True), (0.9999, 0.3, False)]
)
def test_decoding_agrees_with_ncnn(strides, confidence, iou, some):
    coder = GridCoder(160, 0.15, strides)
    rng = np.random.default_rng(len(strides))
    maps = [rng.normal(0, 1.2, (30, 160 // stride, 160 // stride)).astype(np.float32) for stride in strides]
    inputs = " ".join(f"in{index}" for index in range(len(maps)))
    anchors = ",".join([f"{coder.anchor_cells:f}"] * 6)
    settings = f"0=5 1=3 2={confidence} 3={iou} -23304=6,{anchors}"
    layer = f"YoloDetectionOutput det {len(maps)} 1 {inputs} out {settings}"
    ours = ncnn_rows(suppress(coder.decode(maps, confidence), coder.overlaps, iou, per_class=False))
    assert (len(ours) > 20) == some
    np.testing.assert_allclose(ours, run_layer(layer, maps), atol=1e-5)
