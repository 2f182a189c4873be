import csv
import json
import shutil

import pytest
from omegaconf import OmegaConf

from tests.running import SAMPLE_MODEL, SAMPLES, dartlit


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compare(capsys, *arguments):
    assert dartlit("compare", *arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


def copy_run(source, folder, **changes):
    shutil.copytree(source, folder)
    OmegaConf.save(OmegaConf.merge(OmegaConf.load(folder / "config.yaml"), changes), folder / "config.yaml")
    return folder


def test_a_folder_of_runs_and_a_model(finished_run, rendered, tmp_path, capsys):
    copy_run(finished_run[0], tmp_path / "grid/2")
    (copy_run(finished_run[0], tmp_path / "grid/3", seed=1) / "totals.json").unlink()
    copy_run(finished_run[0], tmp_path / "grid/10 <b>", optimizer={"name": "<i>adam"})
    (copy_run(finished_run[0], tmp_path / "grid/11", seed=2) / "metrics.json").unlink()
    runs, other, model = compare(capsys, "grid", "grid/2", SAMPLE_MODEL)
    assert (runs["paths"], runs["seeds"], runs["mase"]["deviation"]) == (["grid/2", "grid/3"], [0, 1], 0)
    assert other["settings"] == {"data.input_size": 64, "model.width": 0.0625, "optimizer.name": "<i>adam"}

    both = ["--model", finished_run[0] / "model.safetensors", SAMPLE_MODEL]
    assert dartlit("evaluate", *both, "--labels", rendered / "labels.json", "--split", "val", "--json") == 0
    theirs = json.loads(capsys.readouterr().out)
    assert [own["pcs"]["mean"] for own in (runs, model)] == [own["pcs"] for own in theirs["models"]]
    for key in ("pcs_difference", "p_value"):
        assert model[key] == pytest.approx(theirs["comparison"][key])

    page = (tmp_path / "compare.html").read_text("utf-8")
    assert page.count("<polyline") == 3 * 5
    assert ("10 <b>" in page, "<i>adam" in page, "&lt;i&gt;adam" in page) == (False, False, True)


def test_labels_judge_all_on_the_same_images(finished_run, rendered, capsys):
    named = [finished_run[0], SAMPLES / "run_v1", "--labels", rendered / "labels.json", "--with-trained"]
    new, old = compare(capsys, *named)
    assert (new["images"], old["images"], old["p_value"]) == (23, 23, 1)
    assert not [key for key in old["settings"] if key.endswith(("_target_", "relight", "format_version"))]


def test_the_stored_totals_of_version_1(tmp_path, capsys):
    shutil.copy(
        SAMPLES / "totals_v1.json", shutil.copytree(SAMPLES / "run_v1", tmp_path / "run") / "totals.json"
    )
    (run,) = compare(capsys, "run")
    assert (run["images"], run["pcs"]["mean"], run["mase"]["mean"]) == (2, 50, 20)
    assert run["darts_right"] is None


def test_the_stored_totals_of_version_2_in_every_table(tmp_path, capsys):
    for seed in (0, 1):
        shutil.copy(
            SAMPLES / "totals_v2.json",
            copy_run(SAMPLES / "run_v1", tmp_path / f"=a_{seed}", seed=seed) / "totals.json",
        )
    tables = [f"--table=table.{suffix}" for suffix in ("csv", "md", "tex")]
    for _ in range(2):  # The second time replaces them.
        (runs,) = compare(capsys, "=a_0", "=a_1", *tables)
    assert {name: part["darts_right"]["mean"] for name, part in runs["sets"].items()} == {
        "home": 75,
        "pub & club": 100,
    }
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        lines = [
            (line["run"], line["part"], float(line["pcs"]), line["pcs_deviation"])
            for line in csv.DictReader(file)
        ]
    assert lines[1:] == [
        ("'=a_0 and 1 more", "home", 50, "0.0"),
        ("'=a_0 and 1 more", "pub & club", 100, "0.0"),
    ]
    assert "| =a\\_0 and 1 more | 2 | 3 | 66.7 ± 0.0 |" in (tmp_path / "table.md").read_text("utf-8")
    assert r"\quad on pub \& club & 2 & 1 & 100.0 $\pm$ 0.0 &" in (tmp_path / "table.tex").read_text()
    (tmp_path / "table.md").write_text("My notes")
    assert dartlit("compare", "=a_0", *tables) == 1


@pytest.mark.parametrize(
    ("named", "status", "message"),
    [
        ([SAMPLE_MODEL], 2, "add --labels"),
        (["."], 1, "is not a run"),
        (["absent"], 1, "no model file"),
        ([SAMPLE_MODEL, "--html", SAMPLE_MODEL], 2, "would overwrite"),
    ],
)
def test_mistakes(capsys, named, status, message):
    assert dartlit("compare", *named) == status
    assert message in capsys.readouterr().err
