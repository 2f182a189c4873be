import csv
import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from dartlit.data.labels.json_file import read_labels, write_labels
from tests.running import SAMPLE_MODEL, SAMPLES, dartlit

NAMES = ["=1+1.jpg", "<img src=x onerror=alert(1)>.jpg", '@"é,中".jpg']


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.links = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


def evaluate(labels, *more):
    return dartlit("evaluate", "--model", SAMPLE_MODEL, "--labels", labels, *more)


def test_the_stored_model_of_version_1_still_scores(rendered, capsys):
    assert evaluate(rendered / "labels.json", "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["pcs_interval"][0] < figures["pcs"] >= 60
    assert (figures["boards_found"], figures["images"]) == (100, 23)
    assert {name: own["images"] for name, own in figures["folders"].items()} == {"train": 16, "val": 7}


def test_file_names_stay_text(rendered, tmp_path):
    rows = [row for row in read_labels(rendered / "labels.json")[0] if row.tips][:3]
    for row, name in zip(rows, NAMES, strict=True):
        shutil.copy(rendered / row.path, tmp_path / name)
    # With their darts unlabelled, all three are wrong and get a picture.
    renamed = [replace(row, folder="", name=name, tips=()) for row, name in zip(rows, NAMES, strict=True)]
    write_labels(tmp_path / "labels.json", renamed)
    assert evaluate(tmp_path / "labels.json", "--csv", tmp_path / "a.csv", "--html", tmp_path / "a.html") == 0

    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    assert {line["image"] for line in lines} == {f"'{NAMES[0]}", NAMES[1], f"'{NAMES[2]}"}
    assert {line["cause"] for line in lines} == {"dart_invented"}
    page = Page((tmp_path / "a.html").read_text("utf-8"))
    assert set(NAMES) <= set(page.text)
    assert [link[:15] for link in page.links] == ["data:image/jpeg"] * 3


def test_two_models(rendered, finished_run, capsys):
    untrained = finished_run[0] / "model.safetensors"
    assert evaluate(rendered / "labels.json", "--model", untrained, "--with-trained") == 0
    assert "The first model is better by more than chance" in capsys.readouterr().out
    assert evaluate(rendered / "labels.json", "--model", SAMPLE_MODEL, "--split", "val", "--json") == 0
    same = json.loads(capsys.readouterr().out)["comparison"]
    assert (same["images"], same["p_value"], same["significant"]) == (7, 1, False)


@pytest.mark.parametrize(
    ("more", "status", "message"),
    [
        (["--folders", "tset"], 1, "The folders are: train, val"),
        (["--split", "test"], 1, "no test row"),
        (["--images", "."], 1, "23 bad rows"),
        (["--csv", SAMPLE_MODEL], 2, "would overwrite"),
    ],
)
def test_mistakes(rendered, capsys, more, status, message):
    assert evaluate(rendered / "labels.json", *more) == status
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err) == ("", True)


@pytest.mark.parametrize(("flag", "released"), [("--csv", "report_v1.csv"), ("--html", "report_v1.html")])
def test_it_replaces_only_its_own_reports(rendered, tmp_path, flag, released):
    (tmp_path / "notes").write_text("<!doctype html>mine")
    shutil.copy(SAMPLES / released, tmp_path / "report")
    outputs = [rendered / "train/000001.jpg", tmp_path / "notes", tmp_path / "report", tmp_path / "report"]
    before = [path.read_bytes() for path in outputs]
    statuses = [evaluate(rendered / "labels.json", "--split", "val", flag, path) for path in outputs]
    assert statuses == [2, 1, 0, 0]
    assert [path.read_bytes() == old for path, old in zip(outputs, before, strict=True)] == [1, 1, 0, 0]


def test_other_thresholds_agree_with_the_curves_and_are_stored_in_a_copy(rendered, tmp_path, capsys):
    def figures(model, *flags):
        assert (
            dartlit("evaluate", "--model", model, "--labels", rendered, "--split=val", "--json", *flags) == 0
        )
        return json.loads(capsys.readouterr().out)

    usual, copy = figures(SAMPLE_MODEL, "--curves"), tmp_path / "strict.safetensors"
    strict = figures(SAMPLE_MODEL, "--dart-confidence=0.85", "--save", copy)
    assert strict == figures(copy)
    assert strict["tip_recall"] < usual["tip_recall"]
    curve = {point.pop("dart_confidence"): point for point in usual["curves"]["thresholds"]}
    for threshold, measured in ((0.45, usual), (0.85, strict)):
        assert curve[threshold].items() <= measured.items()
    bins = usual["curves"]["reliability"]
    assert bins[0]["right"] < bins[-1]["right"]
    assert dartlit("evaluate", "--model", SAMPLE_MODEL, "--labels", rendered, "--save", copy) == 1
