import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from dartlit import Scorer
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.outcomes import judge
from dartlit.domain.selection import Prediction, Selection
from dartlit.errors import DartlitError
from dartlit.export.check import Agreement, require_as_accurate, require_near
from dartlit.export.trial_images import rendered_images
from dartlit.inference.detector import Detector
from dartlit.media.read import read_image
from dartlit.models.model_file import load_model, save_model
from dartlit.models.ssd import Ssd
from dartlit.models.tiny import Tiny
from dartlit.reports.results import Result
from tests.running import SAMPLE_MODEL, SAMPLES, dartlit, manifest_of
from tests.scenes import CLEAR_ROW

IMAGENET = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
# Each form's flags, and what a device's own code would make of an RGB image.
FORMS = {
    "": lambda rgb: (rgb / 255).transpose(2, 0, 1).astype(np.float32),
    "--layout nhwc --channels bgr --dtype uint8": lambda rgb: rgb[..., ::-1],
    "--dtype int8": lambda rgb: (rgb.astype(int) - 128).transpose(2, 0, 1).astype(np.int8),
    "--layout nhwc --values 0-255": lambda rgb: rgb.astype(np.float32),
    "--channels bgr --dtype float16 --values imagenet": lambda rgb: (
        ((rgb / 255 - IMAGENET[0]) / IMAGENET[1])[..., ::-1].transpose(2, 0, 1).astype(np.float16)
    ),
    "--layout nhwc --mean 0.5 --std 0.5,0.4,0.3": lambda rgb: ((rgb / 255 - 0.5) / [0.5, 0.4, 0.3]).astype(
        np.float32
    ),
}


def figures(model, rendered, capsys):
    capsys.readouterr()
    assert dartlit("evaluate", "--model", model, "--labels", rendered / "labels.json", "--json") == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("flags", FORMS)
def test_onnx_input_forms(rendered, tmp_path, flags):
    shutil.copy(SAMPLES / "export_v1.onnx", tmp_path / "m.onnx")  # an earlier export is replaced
    assert dartlit("export", SAMPLE_MODEL, "--output", tmp_path / "m.onnx", *flags.split()) == 0
    assert list(tmp_path.iterdir()) == [tmp_path / "m.onnx"]
    image = read_image(rendered / "val/000001.jpg").pixels
    [expected] = Detector.load(SAMPLE_MODEL).run(image)
    [maps] = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(
        None, {"image": FORMS[flags](image)[None].copy()}
    )
    np.testing.assert_allclose(maps[0], expected, atol=2e-3)
    assert (
        Scorer.load(tmp_path / "m.onnx").score(image)["total"]
        == Scorer.load(SAMPLE_MODEL).score(image)["total"]
    )
    form = json.loads(onnx.load(tmp_path / "m.onnx").metadata_props[0].value)["input"]
    assert form["zero_point"] == {"uint8": 0, "int8": -128}.get(form["dtype"])


@pytest.mark.parametrize("flags", [[], ["--detection-layer"]])
def test_ncnn(rendered, tmp_path, capsys, flags):
    for suffix in ("param", "bin"):  # an earlier export is replaced
        shutil.copy(SAMPLES / f"export_v1.{suffix}", tmp_path / f"m é.{suffix}")
    assert (
        dartlit(
            "export", SAMPLE_MODEL, "--output", tmp_path / "m é.param", "--photos", rendered / "val", *flags
        )
        == 0
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m é.bin", "m é.param"]
    assert ("YoloDetectionOutput" in (tmp_path / "m é.param").read_text()) == bool(flags)
    assert (
        figures(tmp_path / "m é.param", rendered, capsys)["pcs"]
        == figures(SAMPLE_MODEL, rendered, capsys)["pcs"]
    )
    assert Scorer.load(tmp_path / "m é.param").score(np.zeros((64, 64, 3), np.uint8))["status"] == "no_board"


@pytest.mark.parametrize(
    "family",
    [Ssd(width=0.1), Ssd(width=0.1, background_id=2), Tiny(width=0.1, heads=2)],
    ids=["ssd", "background", "two-heads"],
)
@pytest.mark.parametrize("output", ["m.onnx", "m.param", "m.param --detection-layer"])
def test_the_other_nets(rendered, tmp_path, family, output):
    """Random weights, with heads so loud that there is plenty to detect."""
    torch.manual_seed(0)
    manifest, net = manifest_of(family, 96, selection=Selection(0.2, 0.2)), family.build_net()
    for conv in net.modules():
        if isinstance(conv, torch.nn.Conv2d) and conv.bias is not None:
            conv.weight.data *= 30
            conv.bias.data *= 0
    for _ in range(30):
        net(torch.rand(2, 3, 3, 3).repeat_interleave(32, 2).repeat_interleave(32, 3))
    save_model(tmp_path / "m.safetensors", net, manifest)
    name, *flags = output.split()
    assert dartlit("export", tmp_path / "m.safetensors", "--output", tmp_path / name, *flags) == 0
    assert len(Scorer.load(tmp_path / name).detect([rendered / "val/000001.jpg"])) > 1


def test_an_input_quantised_as_the_caller_chooses(rendered, tmp_path, capsys):
    command = [
        "export",
        SAMPLE_MODEL,
        "--output",
        tmp_path / "m.onnx",
        "--dtype",
        "int8",
        "--channels",
        "bgr",
    ]
    assert dartlit(*command, "--values", "imagenet", "--scale", "0.0187", "--zero-point", "-14") == 0
    image = read_image(rendered / "val/000001.jpg").pixels
    steps = np.round((image / 255 - IMAGENET[0]) / IMAGENET[1] / 0.0187)
    fed = (steps - 14).astype(np.int8)[..., ::-1].transpose(2, 0, 1)[None].copy()
    [maps] = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"image": fed})
    meant = torch.tensor(steps * 0.0187 * IMAGENET[1] + IMAGENET[0]).float().permute(2, 0, 1)[None]
    np.testing.assert_allclose(maps, load_model(SAMPLE_MODEL)[0](meant)[0].detach(), atol=2e-3)
    assert dartlit(*command, "--scale", "1/25500") == 1
    assert "Choose a --scale and --zero-point that span" in capsys.readouterr().err


def test_int8(rendered, tmp_path, capsys):
    labelled = ["--labels", rendered / "labels.json", "--folders", "train"]
    assert dartlit("export", SAMPLE_MODEL, "--output", tmp_path / "m.onnx", "--int8", *labelled) == 0
    printed = capsys.readouterr().out
    assert "PCS on 16 images" in printed
    assert "ms in int8" in printed
    assert (tmp_path / "m.onnx").stat().st_size < 0.4 * SAMPLE_MODEL.stat().st_size
    assert (
        figures(tmp_path / "m.onnx", rendered, capsys)["tip_recall"]
        > figures(SAMPLE_MODEL, rendered, capsys)["tip_recall"] - 10
    )


def test_a_quantised_model_that_loses_a_fifth_of_the_totals_is_refused():
    source, images = (
        Detector.load(SAMPLE_MODEL),
        list(rendered_images(Detector.load(SAMPLE_MODEL).manifest))[:1],
    )
    agreement = Agreement(images=10, boards=10, same_totals=8, shifts_px=[0.5] * 10, map_error=0.1)
    with pytest.raises(DartlitError, match="saving the photos again changes 0 totals"):
        require_near(source, agreement, images, None, "")
    require_near(source, agreement, images, 75, "")


def test_one_that_loses_accuracy_beyond_chance_is_refused():
    def results(wrong):
        tips = np.array([[0.0, -50.0]])
        seen = (
            Prediction(STANDARD_BOARD.calibration_mm, -tips if number < wrong else tips, np.ones(1))
            for number in range(40)
        )
        outcomes = (judge(one, STANDARD_BOARD.calibration_mm, tips, STANDARD_BOARD) for one in seen)
        return [
            Result(replace(CLEAR_ROW, visit=str(number)), outcome) for number, outcome in enumerate(outcomes)
        ]

    require_as_accurate(results(0), results(4))
    require_as_accurate(results(9), results(0))
    with pytest.raises(DartlitError, match="5 more totals wrong"):
        require_as_accurate(results(0), results(5))


def test_an_export_that_differs_fails_and_replaces_nothing(tmp_path, monkeypatch, capsys):
    def slightly_wrong(path, own):
        net, manifest = load_model(path)
        net.fine_head[-1].bias.data[0] += 0.05
        return net, manifest

    monkeypatch.setattr("dartlit.export.exporting.load_model", slightly_wrong)
    previous = {
        Path(shutil.copy(sample, tmp_path / f"m{sample.suffix}")): sample.read_bytes()
        for sample in (SAMPLES / "export_v1.param", SAMPLES / "export_v1.bin")
    }
    assert dartlit("export", SAMPLE_MODEL, "--output", tmp_path / "m.param", "--detection-layer") == 1
    assert "differs from its source" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == previous


@pytest.mark.parametrize(
    "flags",
    [
        "m.tflite",
        "m.onnx --int8",
        "m.param --layout nhwc",
        "m.onnx --detection-layer",
        "m.onnx --dtype uint8 --values 0-1",
        "m.onnx --mean 0.5",
        "m.onnx --scale 0.01",
        "m.onnx --dtype uint8 --scale 0",
        "m.onnx --dtype int8 --zero-point 128",
        "m.onnx --mean 124 --std 58",
    ],
)
def test_wrong_usage(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    assert dartlit("export", SAMPLE_MODEL, "--output", *flags.split()) == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["export_v1.onnx", "export_v1.param"])
def test_the_stored_exports_of_version_1_run_as_their_source(name):
    image = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    expected = Detector.load(SAMPLES / "run_v1/model.safetensors").run(image)
    np.testing.assert_allclose(Detector.load(SAMPLES / name).run(image), expected, atol=1e-4)


def test_a_graph_that_is_not_the_weights_own(tmp_path, capsys):
    shutil.copy(SAMPLES / "export_v1.bin", tmp_path / "m.bin")
    (tmp_path / "m.param").write_text((SAMPLES / "export_v1.param").read_text()[:500])
    assert dartlit("predict", "--model", tmp_path / "m.param", "a.jpg") == 1
    assert "is not the graph" in capsys.readouterr().err


@pytest.mark.parametrize(("output", "theirs"), [("x.param", "x.bin"), ("x.param",) * 2, ("x.onnx",) * 2])
def test_anothers_file_is_kept(tmp_path, capsys, output, theirs):
    (tmp_path / theirs).write_text("firmware")
    assert dartlit("export", SAMPLE_MODEL, "--output", tmp_path / output) == 1
    assert f"{theirs} exists already" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["firmware"]
