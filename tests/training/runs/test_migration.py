import pkgutil
import shutil

from dartlit.cli.config.resuming import plan_resume
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.migration import MOVED_CLASSES, migrate
from dartlit.training.runs.stored_config import read_config
from tests.running import SAMPLES, checkpoint, dartlit


def test_every_moved_class_is_where_the_table_says():
    assert all(isinstance(pkgutil.resolve_name(name), type) for name in MOVED_CLASSES.values())


def test_a_run_of_version_1_is_read_with_todays_names():
    config = read_config(RunFolder(SAMPLES / "run_v1"))
    assert config["model"]["_target_"] == "dartlit.models.tiny.Tiny"
    assert config["augment"]["relight"] is True
    assert migrate(config) == config


def test_a_run_of_version_1_keeps_a_split_that_parts_near_copies(tmp_path):
    folder = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run")
    shutil.copy(folder / "photos/train/000000.jpg", folder / "photos/val/000000.jpg")
    assert dartlit("train", f"resume={folder}", f"data.root={folder / 'photos'}", "trainer.max_epochs=2") == 0


def test_a_config_of_version_2_is_read_as_it_stands():
    plan = plan_resume(RunFolder(SAMPLES / "run_v2"), [])
    assert (plan.data.source.crop, plan.data.source.trust_split) == (None, False)


def test_only_targets_are_renamed_at_any_depth():
    old, new = next(iter(MOVED_CLASSES.items()))
    stored = read_config(RunFolder(SAMPLES / "run_v1")) | {
        "format_version": 1,
        "origin": old,
        "callbacks": {"a": [{"_target_": old}]},
    }
    migrated = migrate(stored)
    assert (migrated["origin"], migrated["callbacks"]) == (old, {"a": [{"_target_": new}]})


def test_checkpoints_keep_the_keys_of_version_1(finished_run):
    old, new = checkpoint(SAMPLES / "run_v1"), checkpoint(finished_run[0])
    assert "DartDataModule" in old.keys() & new.keys()
    for part in ("callbacks", "state_dict"):
        assert old[part].keys() == new[part].keys()
