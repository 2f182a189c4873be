import json

import pytest

from tests.other_tools import coco_boxes, put_photos, random_set, yolo_beside
from tests.running import dartlit

BOARD = [[0.44, 0.13], [0.56, 0.87], [0.13, 0.56], [0.87, 0.44]]


def row(name, *tips, **more):
    return {"img_folder": "day", "img_name": name, "xy": [*BOARD, *tips], **more}


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, *options):
        (tmp_path / "new.json").write_text(json.dumps(rows))
        return dartlit("convert", "new.json", "--output", "labels.json", *options)

    return run


def kept(folder):
    return [path.read_bytes() for path in sorted(folder.glob("*.bak"))]


@pytest.mark.parametrize("form", ["json", "coco"])
def test_a_file_that_would_lose_rows_is_kept(convert, tmp_path, capsys, form):
    rounds = [[row("b")], [row("a"), row("b")], [row("a", [0.5, 0.4])], [row("c")], [row("c")]]
    files = []
    for rows in rounds:
        assert convert(rows, "--to", form) == 0
        files.append((tmp_path / "labels.json").read_bytes())
    assert kept(tmp_path) == files[1:3]
    assert "1 are dropped and 1 changed. The old file is kept as labels.json.1.bak" in capsys.readouterr().out


def test_a_key_of_the_users_own_is_not_lost(convert, tmp_path):
    (tmp_path / "labels.json").write_text(before := json.dumps([row("a", note="dark")]))
    assert (convert([row("a")]), kept(tmp_path)) == (0, [before.encode()])


def test_anothers_file_is_not_replaced(convert, tmp_path):
    theirs = coco_boxes(tmp_path, *random_set(0)[1:]).read_bytes()
    for content in (b"notes", b'{"settings": 1}', theirs):
        (tmp_path / "labels.json").write_bytes(content)
        assert [convert([row("a")]), convert([row("a")], "--merge")] == [1, 1]
        assert (tmp_path / "labels.json").read_bytes() == content


def test_merging(convert, tmp_path, capsys):
    tip, guess = [0.5, 0.4], {"labelled_by": "model-labelled"}
    old = {
        "7": row("only old", note="dark"),
        "a": row("guessed again", tip),
        "b": row("corrected", tip, split="val", note="dark", **guess),
        "c": row("lost its label file", tip),
        "5": row("same"),
    }
    (tmp_path / "labels.json").write_text(before := json.dumps(old))
    new = [row("guessed again", **guess), row("corrected"), row("lost its label file") | {"xy": []}]
    assert convert([*new, row("same"), row("only new")], "--merge") == 0
    expected = old | {"b": row("corrected", split="val", note="dark"), "6": row("only new")}
    assert json.loads((tmp_path / "labels.json").read_bytes()) == expected
    assert kept(tmp_path) == [before.encode()]
    assert "2 left as they were" in capsys.readouterr().out


def test_merged_paths_start_from_one_folder(convert, tmp_path):
    for folder in (tmp_path, tmp_path / "second"):
        put_photos(folder / "day", ["a.jpg"])
    (tmp_path / "second/labels.json").write_text(json.dumps([row("a.jpg", [0.5, 0.4])]))
    assert convert([row("a.jpg")], "--merge") == 0
    assert dartlit("convert", "second", "--output", "labels.json", "--merge") == 0
    merged = json.loads((tmp_path / "labels.json").read_bytes())
    assert ([own["img_folder"] for own in merged.values()], kept(tmp_path)) == (["day", "second/day"], [])


def test_a_set_converts_again_beside_its_own_output(tmp_path):
    yolo_beside(tmp_path, *random_set(0)[1:])
    assert [dartlit("convert", tmp_path, "--output", tmp_path / "labels.json") for _ in range(2)] == [0, 0]
