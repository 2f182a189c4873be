import json
from unittest import mock

import pytest

from dartlit.cli.notebook import load_data
from dartlit.models.model_file import load_model
from dartlit.training.data import pipeline
from dartlit.training.runs.saving import RunSaver
from tests.running import SAMPLES, SMALL_RUN, assert_same_weights, dartlit, scalars


def overrides(roots):
    return [*SMALL_RUN, "trainer.max_epochs=2", "data=photos", f"data.root=[{','.join(map(str, roots))}]"]


@pytest.fixture(scope="module")
def run(two_sets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    assert dartlit("train", *overrides(two_sets), f"hydra.run.dir={folder}") == 0
    return folder


def printed(capsys, *arguments):
    capsys.readouterr()
    assert dartlit(*arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


def test_every_report_has_each_set_and_all(run, two_sets, tmp_path, capsys):
    figures = json.loads((run / "metrics.json").read_text())["val"]
    assert (figures["images"], [part["images"] for part in figures["sets"].values()]) == (5, [3, 2])
    evaluate = ["evaluate", "--model", run / "model.safetensors", "--split=val"]
    assert printed(capsys, *evaluate, *(f"--labels={root}" for root in two_sets)) == figures
    (standing,) = printed(capsys, "compare", run, "--html", tmp_path / "a.html")
    for root in two_sets:
        alone = printed(capsys, *evaluate, "--labels", root)
        assert figures["sets"][root.name].items() < alone.items()
        assert standing["sets"][root.name]["mase"]["mean"] == alone["mase"]
        assert scalars(run, f"val/{root.name}/mase")[-1] == pytest.approx(alone["mase"])


def test_it_resumes_exactly(run, two_sets, tmp_path):
    def stop_in_the_second_epoch(saver, trainer, module):
        if trainer.current_epoch:
            raise SystemExit(9)

    with mock.patch.object(RunSaver, "on_train_epoch_start", stop_in_the_second_epoch):
        assert dartlit("train", *overrides(two_sets), f"hydra.run.dir={tmp_path}") == 9
    assert dartlit("train", f"resume={tmp_path}", overrides(two_sets)[-1]) == 0
    assert_same_weights(tmp_path, run)


def test_rendered_scenes_join_at_their_share(two_sets):
    data = load_data(
        [*overrides(two_sets), "data.rendered_share=0.25", "augment=none", "data.epoch_images=100"]
    )
    loader = data.train_dataloader()
    (first, *_), samples = loader.sampler, loader.dataset
    assert samples[first].images.shape == (1, 64, 64, 3)
    photo = pipeline.Sample.of(data.images.read(data.splits.train[0], 64), data.splits.train[0].keypoints, "")
    with mock.patch.object(pipeline, "rendered_scene", return_value=photo) as rendered:
        list(data.train_dataloader())
    assert 15 < rendered.call_count < 35


def test_info_shows_what_a_model_holds(run, capsys):
    info = printed(capsys, "info", run / "model.safetensors")
    assert (info["architecture"]["name"], info["sets"]) == ("tiny", {"big": 8, "small": 2})
    assert info["weights"] == sum(
        part.numel() for part in load_model(run / "model.safetensors")[0].parameters()
    )
    assert info["figures"]["val"].items() < json.loads((run / "metrics.json").read_text())["val"].items()
    models = [run / "model.safetensors", SAMPLES / "export_v1.param", "starter"]
    assert [dartlit("info", model) for model in models] == [0, 0, 0]
    text = capsys.readouterr().out
    for words in ("big (8 images), small (2 images)", "on small", "dart_confidence=0.45", "not recorded"):
        assert words in text
    assert dartlit("info", run / "metrics.json") == 1
