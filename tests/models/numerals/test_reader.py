import importlib.util

import cv2
import numpy as np
import pytest
import torch

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.lifelike import scene
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.orientation import Turn
from dartlit.models.numerals.reader import WEIGHTS, name_numerals, packaged_weights, read_numerals
from dartlit.models.numerals.strip import normalise
from dartlit.training.numerals.net import NumeralNet
from dartlit.training.numerals.rendering import render_strip
from tests.running import ROOT
from tests.scenes import CLEAR_ROW, turned, without_numerals


def margin_of(picture, calibration, rng):
    """With the picture and the fitted board turned and mirrored at random. Negative where it is wrong."""
    picture, calibration = turned(picture, calibration, rng.uniform(0, 360), rng.integers(2))
    fitted = Turn(int(rng.integers(20)), bool(rng.integers(2))).of(calibration)
    turn, margin = read_numerals(picture, fitted)
    return margin if np.allclose(turn.of(fitted), calibration, atol=1e-6) else -margin


def test_it_reads_whole_scenes_which_it_was_not_trained_on():
    rng = np.random.default_rng(0)
    rows = [row for row in scene.invent_rows("test", 10, 1, STANDARD_BOARD) if row.calibration_xy is not None]
    margins = [
        margin_of(scene.draw_row(row, 512, 1, STANDARD_BOARD), row.calibration_xy, rng) for row in rows
    ]
    # A few are drawn with numerals that cannot be told from the board.
    assert min(margins) > -8
    assert np.quantile(margins, 0.25) > 20


@pytest.mark.parametrize("name", ["faceon", "cabinet", "toy"])
def test_it_reads_real_boards_and_is_unsure_without_their_numerals(real_data, name):
    images, rng = ImageFolder(real_data / "photos" / name), np.random.default_rng(0)
    for row in read_labels(images.root / "labels.json")[0][::25]:
        picture = images.read(row, 640)
        assert margin_of(picture, row.calibration_xy, rng) > 20
        assert read_numerals(without_numerals(picture, row.calibration_xy), row.calibration_xy).margin < 4


def test_a_large_photo_keeps_its_thin_wires():
    picture = scene.draw_row(CLEAR_ROW, 640, 0, STANDARD_BOARD)
    images = (picture, cv2.resize(picture, (4001, 3001)))
    small, large = (read_numerals(image, CLEAR_ROW.calibration_xy) for image in images)
    assert large == (Turn(), pytest.approx(small.margin, rel=0.2))


def test_numpy_runs_the_net_as_torch_does():
    torch.manual_seed(0)
    strip, _ = render_strip([], np.random.default_rng(0))
    inputs, net = torch.from_numpy(normalise(strip)).permute(2, 0, 1)[None], NumeralNet()
    torch.optim.swa_utils.update_bn([inputs], net)
    expected = net.eval()(inputs)[0].softmax(dim=1).detach()
    np.testing.assert_allclose(name_numerals(strip, net.fused_weights()), expected, atol=1e-5)


def test_the_recipe_gives_the_same_weights_twice_in_the_packaged_form(monkeypatch):
    spec = importlib.util.spec_from_file_location("train_numerals", ROOT / "scripts/train_numerals.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    monkeypatch.setattr(script, "KEPT", 10)
    first, second = (script.train([], steps=2, seed=3).fused_weights() for _ in range(2))
    np.testing.assert_equal(first, second)
    assert {name: array.shape for name, array in first.items()} == {
        name: array.shape for name, array in packaged_weights().items()
    }
    assert WEIGHTS.stat().st_size < 250_000
