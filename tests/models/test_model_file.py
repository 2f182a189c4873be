import json

import pytest
import safetensors.torch
import torch

from dartlit import Board
from dartlit.errors import DartlitError
from dartlit.models.model_file import load_model, save_model
from dartlit.models.tiny import Tiny
from tests.running import SAMPLES, manifest_of

FAMILY = Tiny(width=0.1, heads=2)
SMALL = manifest_of(FAMILY, 96, board=Board(bull_mm=17))


def test_the_two_headed_net_is_the_papers_size():
    net = Tiny(heads=2).build_net().to("meta")
    assert 5.8e6 < sum(weight.numel() for weight in net.parameters()) < 6.1e6
    shapes = [head.shape for head in net(torch.empty(2, 3, 800, 800, device="meta"))]
    assert shapes == [(2, 30, 50, 50), (2, 30, 25, 25)]


def test_round_trip(tmp_path):
    net, images = FAMILY.build_net().eval(), torch.rand(1, 3, 96, 96)
    save_model(tmp_path / "m.safetensors", net, SMALL)
    loaded, manifest = load_model(tmp_path / "m.safetensors")
    assert manifest == SMALL
    torch.testing.assert_close(loaded(images), net(images), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "no manifest"),
        ({"format_version": 99, "novelty": 1}, "newer dartlit"),
        ({"input": {"size": 7}}, "damaged manifest: input.size"),
        ({"input": {"size": 3_200_000}}, "damaged manifest: input.size"),
        ({"input": {"size": 96, "dtype": "uint8"}}, "needs a scale"),
        ({"framing": [0.5, 0.5, 0.5, 0.5]}, "framing .* no box around a board"),
        ({"framing": [0, 0, 1e30, 1]}, "no box around a board"),
        ({"framing": []}, "damaged manifest: framing"),
        ({"output": "rows"}, "only an ncnn export"),
        ({"architecture": {"name": "tiny", "width": 0.5}}, "do not fit"),
        ({"architecture": {"name": "tiny", "width": -1}}, "damaged manifest: width"),
        ({"architecture": {"name": "os"}}, "family 'os', which this dartlit lacks"),
    ],
)
def test_bad_manifests(tmp_path, change, cause):
    metadata = change and {"dartlit": json.dumps(SMALL.model_dump() | change)}
    safetensors.torch.save_file(FAMILY.build_net().state_dict(), tmp_path / "m.safetensors", metadata)
    with pytest.raises(DartlitError, match=cause):
        load_model(tmp_path / "m.safetensors")


def test_bad_files(tmp_path):
    path = tmp_path / "m.safetensors"
    with pytest.raises(DartlitError, match="no model file"):
        load_model(path)
    save_model(path, FAMILY.build_net(), SMALL)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(DartlitError, match="not a whole"):
        load_model(path)
    with pytest.raises(DartlitError, match=r"is a checkpoint.*model\.safetensors"):
        load_model(SAMPLES / "run_v1/checkpoints/last.ckpt")
    net = FAMILY.build_net()
    next(net.parameters()).data[0] = torch.nan
    save_model(path, net, SMALL)
    with pytest.raises(DartlitError, match="NaN"):
        load_model(path)


def test_a_stored_point_model_gives_the_maps_that_it_gave_when_it_was_saved():
    net, _ = load_model(SAMPLES / "point_v1.safetensors")
    (votes,) = net(torch.linspace(0, 1, 3 * 64 * 64).reshape(1, 3, 64, 64))
    saved = [-2.8463, -2.8476, -2.8487, -3.4475, 0.0054, 0.0523, 0.0489, -0.0059]
    assert votes[0, :, 3, 4].tolist() == pytest.approx(saved, abs=1e-3)
