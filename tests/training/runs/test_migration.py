import pkgutil

from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.migration import MOVED_CLASSES, migrate
from dartlit.training.runs.stored_config import read_config
from tests.running import SAMPLES, checkpoint


def test_every_moved_class_is_where_the_table_says():
    assert all(isinstance(pkgutil.resolve_name(name), type) for name in MOVED_CLASSES.values())


def test_a_run_of_version_1_is_read_with_todays_names():
    config = read_config(RunFolder(SAMPLES / "run_v1"))
    assert config["model"]["_target_"] == "dartlit.models.tiny.Tiny"
    assert config["augment"]["relight"] is True
    assert migrate(config) == config


def test_only_targets_are_renamed_at_any_depth():
    old, new = next(iter(MOVED_CLASSES.items()))
    stored = read_config(RunFolder(SAMPLES / "run_v1")) | {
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
