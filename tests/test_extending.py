"""A researcher's own parts, from a folder of their own. The examples are those of docs/extending.md."""

import csv
import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing

import pytest

from dartlit import DartlitError, Scorer
from tests.running import ROOT, assert_same_weights, checkpoint, dartlit, run_module, scalars

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
FILES = dict(re.findall(r"```(?:python|yaml)\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
NET_STEPS, FAMILY_STEPS, _ = (
    [shlex.split(line)[1:] for line in block.splitlines()]
    for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
)
BRIEF = ["data.train_images=8", "data.val_images=3", "data.epoch_images=16", "data.input_size=64"]
BRIEF += ["trainer.max_epochs=2", "trainer.accelerator=cpu"]
PARTS = """
import json

import torch
from lightning import Callback

from my_net import MyTiny, PatchNet


class LearnedLoss(torch.nn.Module):
    def __init__(self, power):
        super().__init__()
        self.power, self.gain = power, torch.nn.Parameter(torch.ones(()))

    def forward(self, maps, targets, coder):
        return {"error": (self.gain * maps[0] - targets[0]).abs().pow(self.power).mean()}


class Witness(Callback):
    def on_train_end(self, trainer, module):
        parts = [trainer.optimizers[0], trainer.lr_scheduler_configs[0].scheduler, trainer.strategy]
        seen = [type(part).__name__ for part in parts] + [trainer.optimizers[0].defaults.get("momentum")]
        with open(f"rank{trainer.global_rank}.json", "w") as file:
            json.dump(seen, file)


class Stop(Callback):
    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch == 1 and not trainer.ckpt_path:
            raise SystemExit(9)


class Idle(MyTiny):
    def build_net(self):
        net = super().build_net()
        net.unused = torch.nn.Linear(1, 1)
        return net


class Misfit(MyTiny):
    def build_net(self):
        return PatchNet(4).layers
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    for name, text in {**FILES, "parts.py": PARTS}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    for name in ("heatmap", "my_net", "parts"):
        sys.modules.pop(name, None)


def test_the_family_is_short():
    assert sum(len(FILES[name].splitlines()) for name in ("heatmap.py", "conf/model/heatmap.yaml")) < 100


def test_a_whole_family_from_the_script_with_two_ranks(tmp_path, capsys):
    train, *others = FAMILY_STEPS
    script = shutil.which("dartlit", path=sysconfig.get_path("scripts"))
    done = subprocess.run(
        [script, *train, *BRIEF, "trainer.devices=2"], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    run = tmp_path / "runs/heatmap"

    with pytest.raises(DartlitError, match=r"needs the class 'heatmap\.Heatmap'.*--code"):
        Scorer.load(run / "model.safetensors")
    assert "heatmap" not in sys.modules

    assert dartlit("train", f"resume={run}", "trainer.max_epochs=3", "trainer.devices=1") == 0
    losses = scalars(run, "val/loss_heat")
    assert len(losses) == 3
    assert losses[-1] < losses[0]
    assert [dartlit(*step) for step in others] == [0] * 4
    assert (
        Scorer.load("heatmap.onnx", code="heatmap").score("more_boards/val/000000.jpg")["status"] != "error"
    )
    # That it has been imported is not enough.
    assert dartlit("predict", "--model", "heatmap.onnx", "more_boards/val") == 2


def test_an_own_net_resumes_exactly_and_its_export_needs_no_code(tmp_path):
    train, export, render, predict = NET_STEPS
    assert dartlit(*train, *BRIEF) == 0
    assert checkpoint(tmp_path / "runs/mine")["state_dict"]["net.layers.0.weight"].shape == (32, 3, 16, 16)
    assert dartlit(*train[:-1], *BRIEF, "+callbacks.stop._target_=parts.Stop", "hydra.run.dir=broken") == 9
    assert dartlit("train", "resume=broken") == 0
    assert_same_weights(tmp_path / "broken", tmp_path / "runs/mine")
    assert dartlit(*export) == 0
    (tmp_path / "my_net.py").unlink()
    assert [dartlit(*render), dartlit(*predict)] == [0, 0]


def test_every_other_part_with_two_ranks(tmp_path):
    parts = [
        "model._target_=parts.Idle",
        "trainer.strategy=ddp_find_unused_parameters_true",
        "trainer.devices=2",
    ]
    parts += [
        "~loss",
        "+loss._target_=parts.LearnedLoss",
        "+loss.power=2",
        "+callbacks.w._target_=parts.Witness",
    ]
    for section in ("optimizer", "schedule", "callbacks.NAME", "loggers.NAME", "augment.steps.NAME"):
        parts += re.search(rf"^\| `{section}` .* `(.*)` \|$", PAGE, re.MULTILINE)[1].split()
    done = run_module("dartlit.train", *BRIEF, *parts, "+schedule.cycle_momentum=false", "hydra.run.dir=run")
    assert done.returncode == 0, done.stderr
    for rank in (0, 1):
        assert json.loads((tmp_path / f"rank{rank}.json").read_text()) == [
            "SGD",
            "OneCycleLR",
            "DDPStrategy",
            0.9,
        ]
    assert checkpoint(tmp_path / "run")["state_dict"]["loss.gain"] != 1
    with next(tmp_path.glob("run/**/metrics.csv")).open() as file:
        logged = [float(line["val/loss_error"]) for line in csv.DictReader(file) if line["val/loss_error"]]
    assert logged == pytest.approx(scalars(tmp_path / "run", "val/loss_error"))


def test_a_strategy_is_honoured_in_one_process_and_tensorboard_can_go(tmp_path):
    strategy = re.search(r"`(trainer.strategy=.*)` \|$", PAGE, re.MULTILINE)[1]
    plateau = ["+schedule._target_=torch.optim.lr_scheduler.ReduceLROnPlateau", "+schedule.monitor=val/loss"]
    parts = [strategy, *plateau, "+callbacks.w._target_=parts.Witness", "tensorboard=false"]
    assert dartlit("train", *BRIEF, "model.width=0.1", *parts, "hydra.run.dir=run") == 0
    assert json.loads((tmp_path / "rank0.json").read_text())[1:3] == ["ReduceLROnPlateau", "DDPStrategy"]
    assert not list(tmp_path.glob("run/events*"))


MLFLOW = ["+loggers.mlflow._target_=lightning.pytorch.loggers.MLFlowLogger", "model.width=0.1"]


def test_mlflow_gets_the_figures_in_the_runs_folder(tmp_path):
    assert dartlit("train", *BRIEF, *MLFLOW, "hydra.run.dir=run") == 0
    with closing(sqlite3.connect(tmp_path / "run/mlflow.db")) as store:
        logged = [
            value
            for (value,) in store.execute("SELECT value FROM metrics WHERE key='val/loss' ORDER BY step")
        ]
    assert logged == pytest.approx(scalars(tmp_path / "run", "val/loss"))
    assert not (tmp_path / "mlruns").exists()


def test_a_logger_that_refuses_its_arguments_gets_one_message(capsys):
    assert (
        dartlit("train", *BRIEF, *MLFLOW, "+loggers.mlflow.tracking_uri=nothing:a", "hydra.run.dir=run") == 2
    )
    assert "error: loggers.mlflow: " in capsys.readouterr().err


def test_a_net_that_does_not_fit_its_coder(tmp_path, capsys):
    assert dartlit("train", *BRIEF, "model._target_=parts.Misfit", "hydra.run.dir=run") == 2
    assert "list of maps of the shapes [[1, 30, 4, 4]], and returned a Tensor" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_code_whose_name_is_taken(tmp_path):
    (tmp_path / "json.py").write_text("")
    with pytest.raises(DartlitError, match="another module is called json"):
        Scorer.load(code=tmp_path / "json.py")
