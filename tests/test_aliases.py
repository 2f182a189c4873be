from hydra.utils import get_class

from dartlit.aliases import ALIASES
from tests.running import SAMPLES, checkpoint, run_module


def test_every_old_name_is_its_class():
    assert [get_class(old) for old in ALIASES] == [get_class(new) for new in ALIASES.values()]


def test_no_other_module_appears():
    assert "No module named dartlit.datasets.other" in run_module("dartlit.datasets.other").stderr


def test_checkpoints_keep_the_keys_of_version_1(finished_run):
    old, new = checkpoint(SAMPLES / "run_v1"), checkpoint(finished_run[0])
    assert "DartDataModule" in old.keys() & new.keys()
    for part in ("callbacks", "state_dict"):
        assert old[part].keys() == new[part].keys()
