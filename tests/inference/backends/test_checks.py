import json
import os
import shutil

import numpy as np
import onnx
import pytest

from dartlit import DartlitError, Scorer
from tests.running import SAMPLE_MODEL, SAMPLES, dartlit

BLANK = np.zeros((64, 64, 3), np.uint8)


def changed(text, change):
    manifest = json.loads(text)
    for key, value in change.items():
        manifest[key] = manifest[key] | value if isinstance(value, dict) else value
    return json.dumps(manifest)


def onnx_with(folder, change, spoil=lambda graph: None):
    model = onnx.load(SAMPLES / "export_v1.onnx")
    model.metadata_props[0].value = changed(model.metadata_props[0].value, change)
    spoil(model.graph)
    onnx.save(model, folder / "m.onnx")
    return folder / "m.onnx"


def ncnn_with(folder, change):
    weights, newline, text = (SAMPLES / "export_v1.bin").read_bytes().rpartition(b"\n")
    (folder / "m.bin").write_bytes(weights + newline + changed(text, change).encode())
    return shutil.copy(SAMPLES / "export_v1.param", folder / "m.param")


@pytest.mark.parametrize("export_with", [onnx_with, ncnn_with])
@pytest.mark.parametrize(
    "change",
    [{"input": {"dtype": "float16"}}, {"architecture": {"heads": 2}}, {"output": "rows"}],
    ids=str,
)
def test_a_manifest_that_is_not_its_graphs(tmp_path, export_with, change):
    with pytest.raises(DartlitError, match="does not fit its manifest"):
        Scorer.load(export_with(tmp_path, change)).score(BLANK)


def test_a_size_that_the_graph_does_not_have(tmp_path):
    with pytest.raises(DartlitError, match=r"graph takes .*64, 64.*not .*96, 96"):
        Scorer.load(onnx_with(tmp_path, {"input": {"size": 96}}))


def test_an_export_that_gives_nan(tmp_path):
    def spoil(graph):
        for weights in graph.initializer:
            if weights.data_type == onnx.TensorProto.FLOAT and weights.name.endswith("bias"):
                weights.raw_data = np.full(weights.dims, np.nan, np.float32).tobytes()

    with pytest.raises(DartlitError, match="gives NaN"):
        Scorer.load(onnx_with(tmp_path, {}, spoil)).score(BLANK)


def test_ncnn_files_with_a_latin_1_name_and_then_a_pipe(tmp_path):
    stem = tmp_path / os.fsdecode(b"caf\xe9")
    for suffix in (".param", ".bin"):
        shutil.copy(SAMPLES / f"export_v1{suffix}", stem.with_suffix(suffix))
    assert Scorer.load(stem.with_suffix(".param")).score(BLANK)["status"] == "no_board"
    stem.with_suffix(".bin").unlink()
    os.mkfifo(stem.with_suffix(".bin"))
    for suffix in (".param", ".bin"):
        with pytest.raises(DartlitError, match=r"there is no .*file at"):
            Scorer.load(stem.with_suffix(suffix))


@pytest.mark.parametrize(
    ("model", "device", "message"),
    [(SAMPLE_MODEL, "cuda:99", "no device cuda:99"), (SAMPLES / "export_v1.onnx", "cuda", "runs on the CPU")],
)
def test_devices(capsys, model, device, message):
    assert Scorer.load(model, device="cpu").score(BLANK)["status"] == "no_board"
    assert dartlit("predict", "--model", model, "--device", device, "a.jpg") == 2
    assert message in capsys.readouterr().err
