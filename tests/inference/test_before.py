import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from dartlit import Scorer, score_darts
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from tests.running import SAMPLE_MODEL, dartlit
from tests.scenes import CLEAR_ROW, clutter, paste

SEGMENTS = [score.segment for score in score_darts(CLEAR_ROW.calibration, CLEAR_ROW.tips)]


@pytest.fixture(scope="module")
def visit():
    """The board with no dart, one and two, in one light."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dartlit.data.synthetic.scene._light", lambda image, rng: image)
        return [
            draw_row(replace(CLEAR_ROW, tips=CLEAR_ROW.tips[:n]), 640, 0, STANDARD_BOARD) for n in range(3)
        ]


def knocked(picture):
    moved = cv2.warpAffine(
        picture, cv2.getRotationMatrix2D((0, 0), 0.5, 1), (640, 640), borderMode=cv2.BORDER_REPLICATE
    )
    noise = np.random.default_rng(0).normal(0, 3, moved.shape)
    return (0.8 * moved + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("model", ["starter", SAMPLE_MODEL], ids=["starter", "one-input"])
@pytest.mark.parametrize("darts_before", [0, 1, 2])
def test_only_the_new_darts_are_scored(visit, model, darts_before):
    record = Scorer.load(model).score(visit[2], before=knocked(visit[darts_before]))
    assert sorted(dart["segment"] for dart in record["darts"]) == sorted(SEGMENTS[darts_before:])
    assert "before_unaligned" not in record["warnings"]


def test_a_dart_that_has_gone_is_not_new(visit):
    assert Scorer.load().score(visit[1], before=knocked(visit[2]))["darts"] == []


def test_a_picture_of_something_else_gives_no_score(visit):
    scorer = Scorer.load(SAMPLE_MODEL)
    record = scorer.score(visit[2], clutter(300, 200))
    assert (record["status"], record["total"], record["darts"]) == ("error", None, [])
    assert "before_unaligned" in record["warnings"]
    assert scorer.score(visit[2], "absent.jpg")["error"].startswith(
        "the picture before: cannot read absent.jpg"
    )


def test_the_command(visit, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(visit[1]).save("a.jpg", quality=90)
    Image.fromarray(visit[2]).save("b.png")
    assert dartlit("predict", "--model", SAMPLE_MODEL, "--before", "a.jpg", "b.png", "--json") == 0
    assert [dart["segment"] for dart in json.loads(capsys.readouterr().out)["darts"]] == SEGMENTS[1:]
    assert dartlit("predict", "--model", SAMPLE_MODEL, "--before", "absent.jpg", "b.png") == 1
    assert capsys.readouterr().out == ""
    Image.fromarray(clutter(300, 200)).save("wall.png")
    assert dartlit("predict", "--model", SAMPLE_MODEL, "--before", "wall.png", "b.png") == 1
    assert "does not show the same view" in capsys.readouterr().out


def test_evaluate_judges_pairs_and_uncropped_photos_as_predict_scores_them(visit, tmp_path, capsys):
    rows, scorer = {}, Scorer.load(SAMPLE_MODEL)
    for count, picture in enumerate(visit):
        Image.fromarray(paste(clutter(1500, 900), picture, (700, 100))).save(tmp_path / f"{count}.png")
        xy = (CLEAR_ROW.keypoints.xy[: 4 + count] * 640 + (700, 100)) / (1500, 900)
        rows[count] = {"img_folder": "", "img_name": f"{count}.png", "xy": xy.tolist()}
    (tmp_path / "labels.json").write_text(json.dumps(rows))
    flags = ["--model", SAMPLE_MODEL, "--labels", tmp_path / "labels.json", "--csv", tmp_path / "a.csv"]
    assert dartlit("evaluate", *flags, "--pairs", "--json") == 0
    assert json.loads(capsys.readouterr().out)["tip_recall"] == 100
    lines = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [line["labelled_segments"] for line in lines] == SEGMENTS[:2]
    for count, line in enumerate(lines):
        record = scorer.score(tmp_path / f"{count + 1}.png", tmp_path / f"{count}.png")
        assert line["predicted_segments"].split() == [dart["segment"] for dart in record["darts"]]


def test_evaluate_is_not_told_where_the_board_of_an_uncropped_photo_is(visit, tmp_path, capsys, monkeypatch):
    Image.fromarray(paste(clutter(1500, 900), visit[2], (700, 100))).save(tmp_path / "a.png")
    xy = (CLEAR_ROW.keypoints.xy * 640 + (700, 100)) / (1500, 900)
    (tmp_path / "labels.json").write_text(
        json.dumps({0: {"img_folder": "", "img_name": "a.png", "xy": xy.tolist()}})
    )
    monkeypatch.setattr("dartlit.inference.locate.propose_rings", lambda image: [])
    assert dartlit("evaluate", "--model", SAMPLE_MODEL, "--labels", tmp_path / "labels.json", "--json") == 0
    assert json.loads(capsys.readouterr().out)["boards_found"] == 0
