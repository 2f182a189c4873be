import os
import shlex
import shutil

import optuna
import pytest
from omegaconf import OmegaConf

from dartlit.cli.config.overrides import compose_config
from dartlit.cli.config.planning import plan_run, resolve
from dartlit.cli.config.spaces import read_space
from dartlit.training.sweeps.space import as_overrides
from tests.running import ROOT, SAMPLES, SMALL_RUN, checkpoint, dartlit, events, scalars, started, wait_for

BASE = [*SMALL_RUN, "data.train_images=8", "data.val_images=3", "data.epoch_images=8"]


def arguments(tmp_path, parameters, *more, **settings):
    OmegaConf.save({"parameters": parameters, **settings}, tmp_path / "space.yaml")
    return ["sweep", "--space", tmp_path / "space.yaml", "--output", tmp_path / "out", *BASE, *more]


def trials(tmp_path):
    return optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/out/study.db").trials


def states(tmp_path):
    return [trial.state.name for trial in trials(tmp_path)]


def test_failures_do_not_end_a_sweep_and_no_point_is_repeated(tmp_path, capsys):
    command = arguments(tmp_path, {"optimizer.lr": {"choices": [0.001, 0.002, 1e30, -1]}}, prune=False)
    dartlit(*command, "--trials", 2)
    assert len(trials(tmp_path)) == 2
    assert dartlit(*command, "--trials", 9) == 0
    outcome = sorted((trial.params["optimizer.lr"], trial.state.name) for trial in trials(tmp_path))
    assert outcome == [(-1, "FAIL"), (0.001, "COMPLETE"), (0.002, "COMPLETE"), (1e30, "FAIL")]
    pasted = compose_config(shlex.split(capsys.readouterr().out.splitlines()[-1]))
    assert pasted.optimizer.lr in (0.001, 0.002)
    assert pasted.data.input_size == 64
    for number in range(4):
        assert events(tmp_path / f"out/trial_{number:03d}").PluginTagToContent("hparams")


def test_a_poor_trial_is_pruned(tmp_path, monkeypatch):
    curves = iter([50.0, 60.0, 70.0, 50.0, 5.0])
    monkeypatch.setattr(
        "dartlit.training.module.summarise", lambda outcomes: {"pcs": next(curves), "mase": 1.0}
    )
    space = {"seed": {"low": 0, "high": 99}}
    assert dartlit(*arguments(tmp_path, space, trials=2, prune_after_trials=1, prune_after_epochs=0)) == 0
    assert states(tmp_path) == ["COMPLETE", "PRUNED"]
    assert checkpoint(tmp_path / "out/trial_001")["epoch"] == 1


def test_a_killed_trial_is_carried_on(tmp_path):
    command = arguments(tmp_path, {"seed": {"low": 0, "high": 99}}, "trainer.max_epochs=8", trials=2)
    with started("dartlit", *command) as process:
        wait_for(tmp_path / "out/trial_000/checkpoints/last.ckpt", process)
        os.killpg(process.pid, 9)
    assert states(tmp_path) == ["RUNNING"]
    assert dartlit(*command) == 0
    assert states(tmp_path) == ["COMPLETE", "COMPLETE"]
    assert len(trials(tmp_path)[0].intermediate_values) == 8


def test_trials_with_two_ranks(tmp_path):
    assert dartlit(*arguments(tmp_path, {"seed": {"choices": [4]}}, "trainer.devices=2")) == 0
    assert sorted(trials(tmp_path)[0].intermediate_values) == [1, 2, 3]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"optimizer.rl": {"low": 0.1, "high": 1}}, "Did you mean optimizer.lr?"),
        ({"seed": {"low": 3}}, "either choices, or low and high"),
        ({"seed": {"low": 3, "high": 1}}, "parameters.seed"),
    ],
)
def test_a_bad_space_uses_up_no_trial(tmp_path, capsys, parameters, message):
    assert dartlit(*arguments(tmp_path, parameters)) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_stored_study_of_version_1_carries_on_with_its_own_settings(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    shutil.copy(SAMPLES / "study_v1.db", tmp_path / "out/study.db")
    [stored] = trials(tmp_path)
    command = ["sweep", "--output", tmp_path / "out", "--trials", 2, *BASE]
    assert dartlit(*command, "seed=1") == 2
    assert "was started with other overrides" in capsys.readouterr().err
    assert dartlit(*command) == 0
    assert trials(tmp_path)[0] == stored
    assert states(tmp_path) == ["COMPLETE", "COMPLETE"]


@pytest.mark.parametrize(("metric", "keep"), [("val/loss", "last"), ("val/mase", "best")])
def test_another_metric_downwards_and_a_seed_that_repeats(tmp_path, capsys, metric, keep):
    points = []
    for name, stops in (("whole", [2]), ("broken", [1, 2])):
        (folder := tmp_path / name).mkdir()
        flags = ["--metric", metric, "--direction", "minimize", "--seed", 3, f"keep={keep}"]
        flags += ["trainer.max_epochs=2", "data.epoch_images=2", "data.train_darts=3"]
        command = arguments(folder, {"optimizer.lr": {"low": 1e-4, "high": 0.1}}, *flags)
        assert [dartlit(*command, "--trials", count) for count in stops] == [0] * len(stops)
        points.append([(trial.params, trial.value) for trial in trials(folder)])
    assert points[0] == points[1]
    values = [scalars(folder / f"out/trial_00{number}", metric)[-1] for number in (0, 1)]
    assert [value for _, value in points[1]] == pytest.approx(values)
    assert (
        f"Best: trial {values.index(min(values))}, with {metric}" in capsys.readouterr().out.splitlines()[-2]
    )
    assert dartlit(*command, "--direction", "maximize") == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--metric val/los --direction minimize", "val/loss_box"), ("--metric val/loss", "which way")],
)
def test_a_bad_metric_uses_up_no_trial(tmp_path, capsys, flags, message):
    assert dartlit(*arguments(tmp_path, {"seed": {"choices": [1]}}, *flags.split())) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "choice",
    [
        f"{group}={path.stem}"
        for group in ("model", "experiment", "augment")
        for path in (ROOT / "conf" / group).iterdir()
    ],
)
def test_the_default_space_suits_every_config(tmp_path, choice):
    needs_photos = choice.endswith(("finetune", "adapt", "self_train", "scratch", "scratch_point"))
    overrides = [choice, "init=starter"] + ["data.root=board"] * needs_photos
    point = read_space("default", {"seed": 0}, overrides).propose([])
    plan = plan_run(resolve(compose_config([*overrides, *as_overrides(point)])), tmp_path)
    assert plan.learning.optimisation.options.lr == point["optimizer.lr"]
    assert sum(key.startswith("loss.") for key in point) == 1
