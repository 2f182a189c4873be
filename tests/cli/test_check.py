import json
import shutil
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from dartlit.curation.check_page import write_check_page
from dartlit.curation.checks import Finding
from dartlit.data.datasets.photos import PhotoSet
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import DartlitError
from dartlit.media import read
from tests.running import SAMPLE_MODEL, dartlit
from tests.scenes import CLEAR_ROW


def check(capsys, *arguments):
    status = dartlit("check", *arguments, "--json")
    return status, json.loads(capsys.readouterr().out)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def spoil(rendered, tmp_path):
    """A copy of the rendered set, and its rows, which `save` writes back."""
    root = shutil.copytree(rendered, tmp_path / "set")
    rows = json.loads((root / "labels.json").read_bytes())
    return root, rows, lambda: (root / "labels.json").write_text(json.dumps(rows))


def test_a_clean_set(rendered, tmp_path, capsys):
    assert check(capsys, rendered) == (0, {"rows": 23, "findings": [], "disagreements": []})
    darts = sum(len(row["xy"]) - 4 for row in json.loads((rendered / "labels.json").read_bytes()).values())
    assert (tmp_path / "check.html").read_text("utf-8").count('class="dart"') == darts


def test_every_kind_of_fault(spoil, tmp_path, capsys):
    root, rows, save = spoil
    xy = [rows[f"train-{index}"]["xy"] for index in range(16)]
    (root / "train/000000.jpg").unlink()
    (root / "train/000001.jpg").write_bytes(b"\xff\xd8\xff")
    xy[2][1], xy[2][2] = xy[2][2], xy[2][1]
    xy[3][2], xy[3][3] = xy[3][3], xy[3][2]
    xy[4][:4] = [xy[4][index] for index in (1, 0, 3, 2)]
    xy[5][:4] = [[x + 0.06, y] for x, y in xy[5][:4]]
    xy[6][0] = [0, 0]
    xy[7][4:] = [[1.2, 1.2]]
    xy[8][4:] = [[0.3 + 0.1 * step, 0.5] for step in range(4)]
    xy[9][4:] = [[400, 300]]
    for name, twin, split in (("<b>copy.jpg", 10, "train"), ("leak.jpg", 11, "val")):
        shutil.copy(root / f"train/0000{twin}.jpg", root / "train" / name)
        rows[name] = rows[f"train-{twin}"] | {"img_name": name, "split": split}
    save()
    status, found = check(capsys, root / "labels.json")
    kinds = ["bad_image"] * 2 + ["calibration"] * 5 + ["far_tip", "too_many_darts", "bad_row"]
    expected = {(f"train-{index}", kind) for index, kind in enumerate(kinds)}
    expected |= {("<b>copy.jpg", "duplicate"), ("leak.jpg", "leak")}
    assert (status, {(own["row"], own["kind"]) for own in found["findings"]}) == (1, expected)
    page = (tmp_path / "check.html").read_text("utf-8")
    assert "<b>copy" not in page
    assert "&lt;b&gt;copy.jpg" in page
    assert page.count("<figure>") == 9


def test_the_model_ranks_a_wrong_label_first(spoil, capsys):
    root, rows, save = spoil
    top, bottom = rows["val-2"]["xy"][:2]
    bull = [(top[0] + bottom[0]) / 2, (top[1] + bottom[1]) / 2]
    rows["val-2"]["xy"][4:] = [[bull[0] + step / 500, bull[1]] for step in range(3)]
    save()
    status, found = check(capsys, root, "--model", SAMPLE_MODEL, "--top", 2)
    assert (status, len(found["disagreements"]), found["disagreements"][0]["row"]) == (0, 2, "val-2")


def test_on_real_photos_only_shared_darts_are_leaks(real_data, tmp_path, capsys):
    root = real_data / "photos" / "faceon"
    assert check(capsys, root, "--val-folders", "d1_03_31_2020")[1]["findings"] == []
    # These two show one visit, before and after its last dart.
    rows = json.loads((root / "labels.json").read_bytes())
    next(row for row in rows.values() if row["img_name"] == "IMG_1083.JPG")["split"] = "val"
    (tmp_path / "labels.json").write_text(json.dumps(rows))
    findings = check(capsys, tmp_path / "labels.json", "--images", root)[1]["findings"]
    assert {own["kind"] for own in findings} == {"leak"}
    assert all("IMG_1083" in own["image"] + own["cause"] for own in findings)


def test_a_set_with_no_point_fails_everywhere(spoil, capsys):
    root, rows, save = spoil
    for row in rows.values():
        row["xy"] = []
    save()
    status, found = check(capsys, root)
    assert (status, [(own["kind"], own["row"]) for own in found["findings"]]) == (1, [("no_labels", None)])
    assert dartlit("evaluate", "--model", SAMPLE_MODEL, "--labels", root / "labels.json") == 1
    with pytest.raises(DartlitError, match="no label holds a point"):
        PhotoSet(root).load(STANDARD_BOARD)


def test_each_photo_is_decoded_once(rendered, capsys):
    with mock.patch.object(read, "_decode", wraps=read._decode) as decode:
        assert check(capsys, rendered)[0] == 0
    assert decode.call_count == 23


def test_the_page_replaces_only_a_page(spoil, tmp_path):
    root = spoil[0]
    (tmp_path / "mine.html").write_text("<!doctype html>")
    outputs = [root / "train/000000.jpg", root / "labels.json", "mine.html", "new.html", "new.html"]
    assert [dartlit("check", root, "--html", output) for output in outputs] == [2, 2, 1, 0, 0]


def test_the_page_stays_under_10_mb(tmp_path):
    """Noise makes the heaviest pictures, and quotes the longest names."""
    noise = np.random.default_rng(0).integers(256, size=(560, 560, 3), dtype=np.uint8)
    rows = [replace(CLEAR_ROW, id="'" * 300, name="'" * 300 + str(index)) for index in range(4000)]
    findings = [Finding.on(row, "calibration", "'" * 900, row) for row in rows]
    findings.append(Finding.on(rows[0], "leak", "the only leak"))
    images = mock.Mock(**{"read.return_value": noise})
    page = tmp_path / "check.html"
    write_check_page(page, "", rows, {row.path for row in rows}, findings, [], STANDARD_BOARD, images)
    assert page.stat().st_size < 10**7
    assert all(
        words in page.read_text("utf-8") for words in ("the only leak</figcaption>", "of the 4001 findings")
    )
