import json
from statistics import fmean

import pytest

from tests.running import SMALL_RUN, dartlit

BRIEF = [*SMALL_RUN, "trainer.max_epochs=1", "data=photos", "data.epoch_images=2", "tensorboard=false"]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_set_is_left_out_in_turn_and_it_carries_on(two_sets, tmp_path, capsys):
    command = ["crossval", *BRIEF, f"data.root=[{two_sets[0]},{two_sets[1]}]", "--output=c,v", "--json"]
    assert dartlit(*command, "--seeds=1") == 0
    first, second = (tmp_path / f"c,v/fold{fold}_seed0" for fold in (0, 1))
    assert json.loads((first / "run.json").read_text())["images"] == {"train": 2, "val": 2, "test": 11}
    (second / "metrics.json").unlink()
    capsys.readouterr()
    assert dartlit(*command, "--seeds=2") == 0
    resumes = [len(json.loads((run / "run.json").read_text())["resumes"]) for run in (first, second)]
    assert resumes == [0, 1]

    table = json.loads(capsys.readouterr().out)
    assert (table["images"], list(table["parts"])) == (15, ["big", "small"])
    runs = [json.loads((tmp_path / f"c,v/fold1_seed{seed}/metrics.json").read_text()) for seed in (0, 1)]
    assert table["parts"]["small"]["mase"]["mean"] == fmean(run["test"]["mase"] for run in runs)
    assert sorted(path.suffix for path in tmp_path.glob("c,v/table.*")) == [".csv", ".md", ".tex"]
    assert dartlit(*command, "optimizer.lr=0.5") == 2
    assert "with another optimizer.lr" in capsys.readouterr().err


def test_folds_of_visits_through_submitit(two_sets, tmp_path, capsys):
    launcher = ["hydra/launcher=submitit_local", "hydra.launcher.timeout_min=9"]
    assert dartlit("crossval", *BRIEF, f"data.root={two_sets[0]}", *launcher, "--folds=2", "--seeds=1") == 0
    lines = [line.split()[:5] for line in capsys.readouterr().out.splitlines()]
    assert [lines[1][:3], *lines[2:4]] == [
        ["runs/crossval", "1", "11"],
        ["on", "fold", "0", "1", "6"],
        ["on", "fold", "1", "1", "5"],
    ]
    assert list(tmp_path.glob("runs/crossval/.submitit/*/*result.pkl"))


def test_the_error_of_a_launched_job_comes_back(capsys):
    assert dartlit("train", "--multirun", "hydra/launcher=submitit_local", "data.input_size=100") == 2
    assert "multiple of 32" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "needs labelled photos"),
        ("data=photos data.root={root} --by=set", 2, "several sets"),
        ("data=photos data.root={root} data.fold=1", 2, "sets data.fold itself"),
        ("data=photos data.root={root} --by=folder --folds=3 --seeds=1", 1, "3 folds need as many folders"),
    ],
)
def test_mistakes(two_sets, capsys, arguments, status, message):
    assert dartlit("crossval", *SMALL_RUN, *arguments.format(root=two_sets[0]).split()) == status
    assert message in capsys.readouterr().err
