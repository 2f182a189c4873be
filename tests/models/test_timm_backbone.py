import os

import numpy as np
import pytest
import timm
import torch

from dartlit.errors import UsageError
from dartlit.inference.detector import Detector
from dartlit.models.model_file import load_model
from dartlit.models.registry import packaged_families
from dartlit.models.tiny import Tiny
from tests.running import dartlit

RESNET = "timm/resnet18.a1_in1k"
BRIEF = ["data.train_images=4", "data.val_images=2", "data.epoch_images=4", "data.input_size=64"]
BRIEF += ["trainer.max_epochs=1", "trainer.accelerator=cpu", "model.width=0.125", "optimizer.name=adamw"]


@pytest.mark.parametrize("name", packaged_families())
def test_every_family_takes_one_and_uses_all_of_it(name):
    family = packaged_families()[name](width=0.125, backbone=RESNET)
    net = family.build_net()
    maps = net(torch.rand(2, 3, 64, 64))
    assert [head.shape[1:] for head in maps] == list(family.coder(64).outputs.values())
    sum(head.sum() for head in maps).backward()
    # DDP refuses a net with unused weights.
    assert [key for key, weight in net.named_parameters() if weight.grad is None] == []


def test_one_without_the_strides_is_refused():
    with pytest.raises(UsageError, match=r"strides \[16\], and this family needs \[16, 32\]"):
        Tiny(backbone="test_vit").build_net()


def test_its_normalisation_reaches_every_runtime(tmp_path):
    assert dartlit("train", *BRIEF, f"model.backbone={RESNET}", f"hydra.run.dir={tmp_path}") == 0
    model, image = (
        tmp_path / "model.safetensors",
        np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype="u1"),
    )
    normalised = (image / 255 - timm.data.IMAGENET_DEFAULT_MEAN) / timm.data.IMAGENET_DEFAULT_STD
    with torch.no_grad():
        (expected,) = load_model(model)[0](torch.tensor(normalised).float().permute(2, 0, 1)[None])
    for output in ("m.onnx", "m.param"):
        assert dartlit("export", model, "--output", tmp_path / output) == 0
    for path in (model, tmp_path / "m.onnx", tmp_path / "m.param"):
        np.testing.assert_allclose(Detector.load(path).run(image), expected, atol=1e-4)


@pytest.mark.skipif(
    not os.environ.get("DARTLIT_TEST_HUB"), reason="DARTLIT_TEST_HUB does not allow a download"
)
def test_pretrained_weights_are_fetched_once_and_never_to_open_the_model(tmp_path, monkeypatch):
    pretrained = [f"model.backbone={RESNET}", "model.pretrained=true", "optimizer.lr=1e-9"]
    assert dartlit("train", *BRIEF, *pretrained, f"hydra.run.dir={tmp_path}") == 0
    theirs = timm.create_model("resnet18.a1_in1k", pretrained=True)
    monkeypatch.setattr("timm.models._builder.load_pretrained", None)
    ours = load_model(tmp_path / "model.safetensors")[0].backbone.trunk
    torch.testing.assert_close(ours.layer4[1].conv2.weight, theirs.layer4[1].conv2.weight)
