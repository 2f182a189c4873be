import json
import shutil
from contextlib import closing

import pytest

from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.models.starter import STARTER
from dartlit.play.learning.brought import Uploads
from dartlit.play.refusals import RefusedError
from dartlit.play.session import Session
from tests.homes import ask, load, opened
from tests.running import SAMPLE_MODEL, SAMPLES


def given(home, model, **options):
    return closing(Session(home, [], load, model, **options))


def upload(session, folder, *names):
    for file in [folder / name for name in names] or filter(lambda file: file.is_file(), folder.rglob("*")):
        session.uploads.put(7, file.relative_to(folder).as_posix(), file.read_bytes())


@pytest.mark.parametrize("name", ["export_v1.onnx", "export_v1.bin", "model_v1.safetensors"])
def test_a_given_model_is_copied_in_once_and_remembered(tmp_path, name):
    elsewhere = shutil.copytree(SAMPLES, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("run_*"))
    for _ in range(2):
        with given(tmp_path, elsewhere / name) as session:
            size = session.model.manifest.input.size
    shutil.rmtree(elsewhere)
    with opened(tmp_path) as session:
        assert (session.models.name, list(session.models.paths())) == ("1", ["starter", "1"])
        assert session.model.manifest.input.size == size != load(STARTER).manifest.input.size


def test_a_remembered_model_that_no_longer_opens_gives_way_to_the_starter(tmp_path, caplog):
    with given(tmp_path, SAMPLES / "export_v1.onnx"):
        (tmp_path / "models/1/model.onnx").write_bytes(b"cut")
    with closing(Session(tmp_path, [], Detector.load)) as session:
        assert (session.models.name, "the model 1 cannot be used" in caplog.text) == ("starter", True)


@pytest.mark.parametrize(("on_cpu", "played"), [(True, "model.onnx"), (False, "model.safetensors")])
def test_a_gpu_plays_the_weights_and_the_cpu_the_export(tmp_path, on_cpu, played):
    with given(tmp_path, SAMPLE_MODEL, on_cpu=on_cpu) as session:
        shutil.copyfile(SAMPLES / "export_v1.onnx", tmp_path / "models/1/model.onnx")
        assert session.models.paths()["1"].name == played


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["labels.json"], "Choose one"),
        (["export_v1.param"], r"^[^/]*export_v1\.bin"),
        (["export_v1.bin"], "Choose"),
    ],
)
def test_what_is_no_model_is_refused_and_not_kept(session, tmp_path, names, cause):
    upload(session, SAMPLES, *names)
    with pytest.raises(RefusedError, match=cause):
        ask(session, "bring-model", upload=7)
    assert [*tmp_path.glob("models/*"), *tmp_path.glob("uploads")] == []


@pytest.mark.parametrize(
    "name", ["../a", "/a", "C:a", "a/../../b", "a\\..\\..\\b", "", ".", "a\0", "a/.. /b"]
)
def test_an_upload_stays_in_its_folder(tmp_path, name):
    with pytest.raises(RefusedError, match="cannot be called"):
        Uploads(tmp_path / "uploads").put(1, name, b"")
    assert list(tmp_path.iterdir()) == []


def test_a_folder_is_kept_until_it_is_removed(session, two_sets):
    upload(session, two_sets[1])
    ask(session, "bring-set", upload=7, title="garage")
    [folder], [brought] = session.sets.folders(), session.sets.sets
    assert (brought.title, brought.photos, (folder / "labels.json").exists()) == ("garage", 4, True)
    ask(session, "remove-set", name=brought.name, confirmed=True)
    assert (session.sets.folders(), folder.exists()) == ([], False)


@pytest.mark.parametrize("fault", ["has no labels.json", "rows are bad", "is not in the folder"])
def test_a_folder_that_could_not_be_trained_on_is_refused(session, two_sets, tmp_path, fault):
    folder = shutil.copytree(two_sets[1], tmp_path / "copy")
    if "not in" in fault:
        (folder / "set.json").write_text(json.dumps({"images": str(two_sets[1])}))
    else:
        next(folder.glob("labels.json" if "labels" in fault else "train/*")).unlink()
    upload(session, folder)
    with pytest.raises(DartlitError, match=fault):
        ask(session, "bring-set", upload=7, title="")
    assert session.sets.folders() == []
