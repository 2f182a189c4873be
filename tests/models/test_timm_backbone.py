import os
import socket
import sys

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


def test_swin_gives_its_features_channels_last_and_at_any_size():
    family = Tiny(width=0.125, heads=2, backbone="swin_tiny_patch4_window7_224")
    with torch.device("meta"):
        maps = family.build_net().eval()(torch.empty(1, 3, 96, 96))
    assert [head.shape[1:] for head in maps] == list(family.coder(96).outputs.values())


@pytest.mark.parametrize("backbone", ["mobilenetv3_small_050", "test_efficientnet"])
def test_ddp_trains_one_whose_later_stages_are_unused(tmp_path, monkeypatch, backbone):
    """With one rank, in this process. DDP notices a missing gradient in the second step."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free.getsockname()[1], "GLOO_SOCKET_IFNAME": "lo"}
    for name, value in (place | {"RANK": 0, "LOCAL_RANK": 0, "WORLD_SIZE": 1, "LOCAL_WORLD_SIZE": 1}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(
        "dartlit.training.runs.saving.SafeCheckpointIO.save_checkpoint", lambda *_, **__: None
    )
    run = ["model=point", f"model.backbone={backbone}", "data.batch_size=2", "data.patches=0"]
    try:
        assert dartlit("train", *BRIEF, *run, "trainer.strategy=ddp", f"hydra.run.dir={tmp_path}") == 0
    finally:
        torch.distributed.destroy_process_group()


def test_synchronised_batch_norm_leaves_the_net_what_it_was(tmp_path, monkeypatch):
    fitted = []
    monkeypatch.setattr("lightning.Trainer.fit", lambda *given, **_: (fitted.extend(given), sys.exit(0)))
    run = ["model.backbone=test_efficientnet", "+trainer.sync_batchnorm=true", f"hydra.run.dir={tmp_path}"]
    dartlit("train", *BRIEF, *run)
    trainer, module = fitted
    images, names = 50 * torch.randn(2, 3, 64, 64), list(module.state_dict())
    expected = module.eval().net(images)
    synchronised = trainer._accelerator_connector._layer_sync.apply(module).eval()
    norms = [
        part for part in synchronised.modules() if isinstance(part, torch.nn.modules.batchnorm._BatchNorm)
    ]
    assert {isinstance(norm, torch.nn.SyncBatchNorm) for norm in norms} == {True}
    assert list(synchronised.state_dict()) == names
    torch.testing.assert_close(synchronised.net(images), expected, rtol=0, atol=0)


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
