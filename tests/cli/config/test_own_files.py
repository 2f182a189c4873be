import pytest

from dartlit.cli.config.overrides import compose_config
from tests.running import dartlit

CLEAN = "# @package _global_\ndefaults: [quick, _self_]\nseed: 7\nmodel:\n  width: 0.5\n"


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conf/experiment").mkdir(parents=True)
    return tmp_path / "conf/experiment/mine.yaml"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        f"---\n{CLEAN}",
        f"\ufeff{CLEAN}",
        f"# Zoë's own\n{CLEAN}",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.partition("\n")[2],
    ],
)
def test_an_experiment_as_people_save_it(mine, saved):
    mine.write_bytes(saved.encode())
    config = compose_config(["experiment=mine"])
    assert (config.seed, config.model.width, config.data.input_size) == (7, 0.5, 512)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.replace("  width", "\twidth").encode(), "never with tabs"),
        (f"{CLEAN}seed: 8\n".encode(), "duplicate key seed"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (b"- seed\n", "holds a list"),
    ],
)
def test_one_that_cannot_be_read_gets_one_message(mine, capsys, saved, cause):
    mine.write_bytes(saved)
    assert dartlit("train", "experiment=mine") in (1, 2)
    printed = capsys.readouterr().err
    assert (printed.startswith(f"error: {mine}"), cause in printed) == (True, True)
