"""Which rows count as accuracy."""

import json
import shutil
from dataclasses import replace

import pytest

from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.models.model_file import read_weights
from tests.running import SAMPLE_MODEL, SMALL_RUN, dartlit, photos


def scored(capsys, model, root, *flags):
    capsys.readouterr()
    status = dartlit("evaluate", "--model", model, "--labels", root / "labels.json", "--json", *flags)
    printed = capsys.readouterr()
    return printed.err if status else json.loads(printed.out)["images"]


def changed(rendered, tmp_path, change):
    root = shutil.copytree(rendered, tmp_path / "set")
    write_labels(root / "labels.json", map(change, read_labels(root / "labels.json")[0]))
    return root


def test_the_photos_that_a_model_was_trained_on_are_left_out_until_asked_for(
    finished_run, rendered, tmp_path, capsys
):
    model = finished_run[0] / "model.safetensors"
    assert scored(capsys, model, rendered) == 7
    for flags in (["--split", "train"], ["--folders", "train"]):
        assert scored(capsys, model, rendered, *flags) == 16
    assert scored(capsys, model, rendered, "--with-trained") == 23

    def renamed(row):
        (tmp_path / "set" / row.path).rename(tmp_path / "set" / row.folder / f"new {row.name}")
        return replace(row, name=f"new {row.name}", split="val" if row.split == "train" else "train")

    swapped = changed(rendered, tmp_path, renamed)
    assert "all 16 chosen rows are photos that the model was trained on" in scored(
        capsys, model, swapped, "--split", "val"
    )
    page = ["--html", tmp_path / "a.html", "--json"]
    assert dartlit("compare", SAMPLE_MODEL, model, "--labels", rendered / "labels.json", *page) == 0
    assert [line["images"] for line in json.loads(capsys.readouterr().out)] == [7, 7]


def test_a_model_remembers_the_photos_of_the_one_that_it_started_from(finished_run, rendered, tmp_path):
    donor = shutil.copy(finished_run[0] / "model.safetensors", tmp_path)
    other = [*photos(rendered), "data.val_folders=train", f"init={donor}", "trainer.max_epochs=1"]
    assert dartlit("train", *SMALL_RUN[:2], *other, f"hydra.run.dir={tmp_path / 'run'}") == 0
    (tmp_path / "model.safetensors").unlink()
    assert dartlit("train", f"resume={tmp_path / 'run'}", "trainer.max_epochs=2") == 0
    assert len(read_weights(tmp_path / "run/model.safetensors")[1].trained_on) == 23


@pytest.mark.parametrize("by_people", [0, 2])
def test_a_models_labels_train_and_measure_nothing(rendered, tmp_path, capsys, by_people):
    def guessed(row):
        return replace(row, labelled_by=None if int(row.name[:6]) < by_people else "model-labelled")

    root, run = changed(rendered, tmp_path, guessed), tmp_path / "run"
    assert (
        dartlit("train", *SMALL_RUN[:2], *photos(root), "trainer.max_epochs=1", f"hydra.run.dir={run}") == 0
    )
    printed = capsys.readouterr().out
    assert ("PCS" in printed, f"model: {run}" in printed) == (by_people > 0, True)
    assert json.loads((run / "run.json").read_text())["images"] == {"train": 16, "val": by_people, "test": 0}
    judged = scored(capsys, SAMPLE_MODEL, root, "--split", "val")
    assert judged == by_people if by_people else "all 7 chosen rows are model-labelled" in judged
    assert scored(capsys, SAMPLE_MODEL, root, "--split", "val", "--with-model-labelled") == 7
