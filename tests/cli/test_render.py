import json

from PIL import Image

from dartlit.data.labels.json_file import read_labels
from tests.running import SAMPLES, dartlit


def test_a_new_set_is_never_overwritten(tmp_path, capsys):
    assert dartlit("render", "--output", tmp_path, "--count", 5, "--size", 96) == 0
    rows, bad = read_labels(tmp_path / "labels.json")
    assert (sorted(row.split for row in rows), bad) == (["train"] * 4 + ["val"], [])
    assert {Image.open(tmp_path / row.path).size for row in rows} == {(96, 96)}
    assert dartlit("render", "--output", tmp_path) == 1
    assert "exists already" in capsys.readouterr().err


def test_rows_that_cannot_be_drawn(tmp_path, capsys):
    labels = json.loads((SAMPLES / "labels.json").read_bytes())
    labels["0"]["img_folder"] = ".."
    (tmp_path / "in.json").write_text(json.dumps(labels))
    command = ["render", "--labels", tmp_path / "in.json", "--size", 64, "--output", tmp_path / "out"]
    assert dartlit(*command) == 1
    printed = capsys.readouterr().err
    assert "outside the output folder" in printed
    assert "without its four calibration points" in printed
    assert dartlit(*command, "--on-bad", "skip") == 0
    assert "Skipping 2 bad rows" in capsys.readouterr().err
    assert list(tmp_path.rglob("*.jpg")) == [tmp_path / "out/day 1/img10.jpg"]


def test_a_run_that_failed_can_be_repeated_but_no_other_image_is_replaced(tmp_path):
    command = ["render", "--output", tmp_path, "--count", 2, "--size", 64]
    for more, status in (([], 0), ([], 0), (["--seed", 1], 1)):
        (tmp_path / "labels.json").unlink(missing_ok=True)
        assert dartlit(*command, *more) == status


def test_visits(tmp_path):
    assert dartlit("render", "--visits", "--output", tmp_path, "--count", 3, "--size", 96) == 0
    rows = read_labels(tmp_path / "labels.json")[0]
    assert [row.name[-5] for row in rows] == [str(len(row.tips)) for row in rows]
    assert len(rows) > len({row.calibration for row in rows}) == 3
