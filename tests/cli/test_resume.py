import json
import os
import shlex
import shutil
import signal
from unittest import mock

import pytest
from filelock import FileLock
from omegaconf import OmegaConf

from tests.running import (
    SAMPLES,
    SMALL_RUN,
    assert_same_weights,
    checkpoint,
    dartlit,
    photos,
    started,
    wait_for,
)

# Long enough to be stopped part of the way, with workers, which fetch ahead of the epoch.
LONGER = [*SMALL_RUN[:2], "trainer.max_epochs=8", "trainer.accelerator=cpu", "data.workers=1"]


@pytest.fixture(scope="module")
def unbroken(rendered, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert dartlit("train", *LONGER, *photos(rendered), f"hydra.run.dir={folder}") == 0
    return folder


@pytest.mark.parametrize(
    ("number", "moment", "status"),
    [
        (signal.SIGKILL, "config.yaml", -9),
        (signal.SIGKILL, "checkpoints/last.ckpt", -9),
        (signal.SIGTERM, "checkpoints/last.ckpt", 143),
        (signal.SIGINT, "checkpoints/last.ckpt", 130),
    ],
)
def test_a_stopped_and_moved_run_ends_bit_for_bit_as_an_unbroken_one(
    rendered, unbroken, tmp_path, number, moment, status
):
    overrides = [*LONGER, *photos(rendered.name), f"hydra.run.dir={tmp_path / 'run'}"]
    with started("dartlit.train", *overrides, cwd=rendered.parent) as process:
        wait_for(tmp_path / "run" / moment, process)
        (os.kill if number == signal.SIGTERM else os.killpg)(process.pid, number)
        printed = process.communicate(timeout=120)[1]
    assert process.returncode == status
    assert "Traceback" not in printed
    assert ("resume=" in printed) == (status > 0)
    moved = (tmp_path / "run").rename(tmp_path / "moved, é=(1)")
    assert not (moved / "metrics.json").exists()
    assert dartlit("train", f"resume={moved}") == 0
    assert_same_weights(moved, unbroken)


def test_a_kill_after_the_last_epoch(unbroken, tmp_path):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    (folder / "metrics.json").unlink()
    assert dartlit("train", *LONGER, f"resume={folder}") == 0
    assert_same_weights(folder, unbroken)


def test_what_cannot_change(rendered, unbroken, tmp_path, capsys):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    assert dartlit("train", f"resume={folder}", "seed=3") == 2
    assert "seed=3 cannot change" in capsys.readouterr().err
    edited = shutil.copytree(rendered, tmp_path / "edited")
    labels = json.loads((edited / "labels.json").read_text())
    labels["train-0"]["xy"][0][0] += 0.001
    (edited / "labels.json").write_text(json.dumps(labels))
    assert dartlit("train", f"resume={folder}", f"data.root={edited}") == 1
    assert "labels or their split have changed" in capsys.readouterr().err
    assert (folder / "config.yaml").read_bytes() == (unbroken / "config.yaml").read_bytes()


def test_a_folder_that_is_in_use(unbroken, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("dartlit.training.runs.claim.LOCK_WAIT_SECONDS", 0)
    folder = shutil.copytree(unbroken, tmp_path / "run")
    with FileLock(folder / ".lock"):
        assert dartlit("train", f"resume={folder}") == 1
    assert "another process is training" in capsys.readouterr().err


def test_a_damaged_checkpoint(unbroken, tmp_path, capsys):
    last = shutil.copytree(unbroken, tmp_path / "run") / "checkpoints/last.ckpt"
    last.write_bytes(last.read_bytes()[:1000])
    assert dartlit("train", f"resume={tmp_path / 'run'}") == 1
    assert "last.ckpt is damaged" in capsys.readouterr().err


def test_the_stored_run_of_version_1_carries_on(tmp_path):
    folder = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run")
    assert dartlit("train", f"resume={folder}", f"data.root={folder / 'photos'}", "trainer.max_epochs=2") == 0
    assert checkpoint(folder)["global_step"] == 2 * checkpoint(SAMPLES / "run_v1")["global_step"]
    assert len(json.loads((folder / "run.json").read_text())["resumes"]) == 1


def test_a_run_without_its_checkpoints_keeps_its_model(unbroken, tmp_path, capsys):
    folder = shutil.copytree(unbroken, tmp_path / "run", ignore=shutil.ignore_patterns("checkpoints"))
    assert dartlit("train", f"resume={folder}") == 1
    assert "would overwrite the run's model" in capsys.readouterr().err
    for name in ("model.safetensors", "metrics.json", "run.json"):
        assert (folder / name).read_bytes() == (unbroken / name).read_bytes()


def test_a_stop_between_the_first_model_and_its_checkpoint(rendered, unbroken, tmp_path):
    with mock.patch("lightning.Trainer.save_checkpoint", side_effect=SystemExit(137)):
        assert dartlit("train", *LONGER, *photos(rendered), f"hydra.run.dir={tmp_path}") == 137
    assert (tmp_path / "model.safetensors").exists()
    assert dartlit("train", f"resume={tmp_path}") == 0
    assert_same_weights(tmp_path, unbroken)
    assert sorted(path.name for path in (tmp_path / "checkpoints").iterdir()) == ["best.ckpt", "last.ckpt"]


@pytest.mark.parametrize("target", ["builtins.open", "logging.FileHandler"])
@pytest.mark.parametrize(
    "section",
    [
        *("model", "loss", "data", "optimizer", "schedule", "callbacks.x", "loggers.x", "trainer.strategy"),
        *("augment.steps.gamma", "augment.steps.gamma.gamma_limit"),
    ],
)
def test_a_stored_config_builds_only_what_each_section_is_for(tmp_path, capsys, section, target):
    folder, victim = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run"), tmp_path / "victim"
    config = OmegaConf.load(folder / "config.yaml")
    call = {"_target_": target, "file" if target == "builtins.open" else "filename": str(victim), "mode": "w"}
    OmegaConf.update(config, section, call, merge=False)
    OmegaConf.save(config, folder / "config.yaml")
    named = [f"+{section}.{key}='{value}'" for key, value in call.items() if section.endswith(".x")]
    assert dartlit("train", f"resume={folder}", *named) == 2
    assert f"{section}._target_={target} must be" in capsys.readouterr().err
    assert not victim.exists()


CSV = "lightning.pytorch.loggers.CSVLogger"


def test_a_stored_part_that_could_write_elsewhere_is_built_only_when_named_again(tmp_path, capsys):
    folder, outside = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run"), tmp_path / "out side"
    config = OmegaConf.load(folder / "config.yaml")
    config.trainer.default_root_dir = str(outside)
    config.callbacks = {
        "far": {"_target_": "lightning.pytorch.callbacks.ModelCheckpoint", "dirpath": str(outside)},
        "unknown": {"_target_": "someone_elses.Uploader"},
    }
    config.loggers = {
        "near": {"_target_": CSV, "name": "near"},
        "far": {"_target_": CSV, "save_dir": str(outside), "version": 7},
        "climbing": {"_target_": CSV, "name": "../out side"},
        "rooted": {"_target_": CSV, "version": str(outside)},
    }
    OmegaConf.save(config, folder / "config.yaml")
    resume = ["train", f"resume={folder}", f"data.root={folder / 'photos'}"]
    assert dartlit(*resume, "trainer.max_epochs=2") == 0
    assert not outside.exists()
    assert list(folder.glob("near/*/metrics.csv"))

    (advice,) = (
        line.partition("add: ")[2] for line in capsys.readouterr().err.splitlines() if "loggers.far," in line
    )
    assert dartlit(*resume, "trainer.max_epochs=3", *shlex.split(advice)) == 0
    assert [path.name for path in outside.glob("*/*")] == ["version_7"]
