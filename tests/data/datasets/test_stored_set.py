"""Several sets at once, and what a set says of itself."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from omegaconf import OmegaConf

from dartlit.data.datasets.benchmark_layout import PAPERS_SPLIT
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.selection import Prediction
from dartlit.errors import DartlitError
from dartlit.media.read import read_image
from dartlit.reports.results import judge_row
from tests.running import ROOT, SAMPLES


def folders(roots, **keys):
    splits, _ = PhotoSet(roots, **keys).load(STANDARD_BOARD)
    return [dict(Counter(row.folder for row in rows)) for rows in splits]


def test_each_set_is_split_as_it_would_be_alone_and_has_its_own_images(two_sets):
    splits, images = PhotoSet(two_sets).load(STANDARD_BOARD)
    assert Counter(row.folder for row in splits.val) == {"big/val": 3, "small/val": 2}
    for row in splits.train:
        np.testing.assert_array_equal(images.read(row, 96), read_image(two_sets[0].parent / row.path).pixels)


def test_a_folder_is_named_with_its_set_where_two_have_its_name(two_sets):
    with pytest.raises(DartlitError, match="may be any of big/val, small/val"):
        folders(two_sets, test_folders=["val"])
    assert folders(two_sets, val_folders=["small/train"])[1] == {"big/val": 3, "small/train": 2}
    assert folders(two_sets, test_folders=["small/*"])[2] == {"small/train": 2, "small/val": 2}


def test_a_photo_that_one_set_keeps_back_is_not_trained_on_in_another(two_sets, tmp_path):
    shutil.copytree(two_sets[1], tmp_path / "copy")
    train, val, _ = folders([two_sets[1], tmp_path / "copy", two_sets[0]], val_folders=["copy/train"])
    assert (train, val) == ({"big/train": 8}, {"small/val": 2, "copy/train": 2, "big/val": 3})


def test_the_benchmark_among_them_keeps_the_papers_split(two_sets, tmp_path):
    names = ["d1_02_04_2020", "d1_02_06_2020", "d1_03_03_2020"]
    row = replace(read_labels(two_sets[0] / "labels.json")[0][0], split=None)
    for number, name in enumerate(names):
        (tmp_path / "dataset/800" / name).mkdir(parents=True)
        shutil.copy(two_sets[0] / f"train/00000{number}.jpg", tmp_path / "dataset/800" / name / row.name)
    rows = [replace(row, id=name, folder=name) for name in [*names, "d2_02_03_2021"]]
    write_labels(tmp_path / "dataset/labels.json", rows)
    splits = folders([tmp_path / "dataset", two_sets[1]])
    assert [next(iter(split)) for split in splits] == [f"dataset/{name}" for name in names]
    stated = [OmegaConf.load(ROOT / f"conf/data/deepdarts_{name}.yaml").data for name in ("d1", "d2")]
    assert {
        name: split for data in stated for split in ("val", "test") for name in data[f"{split}_folders"]
    } == PAPERS_SPLIT


@pytest.fixture
def odd(two_sets, tmp_path):
    shutil.copytree(two_sets[1], tmp_path / "odd/pictures")
    (tmp_path / "odd/pictures/labels.json").rename(tmp_path / "odd/labels.json")
    return tmp_path / "odd"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_set_states_its_images_and_its_board(two_sets, odd, encoding):
    (odd / "set.json").write_text((SAMPLES / "set_v1.json").read_text(), encoding)
    splits, _ = PhotoSet([two_sets[0], odd]).load(STANDARD_BOARD)
    segments = []
    for row in (splits.val[0], splits.val[-1]):
        row = replace(row, calibration=tuple(map(tuple, STANDARD_BOARD.calibration_mm)), tips=((0, -50),))
        outcome = judge_row(
            Prediction(row.calibration_xy, row.tips_xy, np.ones(1)), row, STANDARD_BOARD
        ).outcome
        segments += [outcome.labelled[0].segment, outcome.predicted[0].segment]
    assert segments == ["20", "20", "T20", "T20"]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"imagse": "a"}, "imagse"),
        ({"board": {"treble": 9}}, "keys are"),
        ({"board": {"bull_mm": 200}}, "must grow"),
    ],
)
def test_a_mistake_in_its_file_is_named(odd, stated, cause):
    (odd / "set.json").write_text(json.dumps(stated))
    with pytest.raises(DartlitError, match=rf"set\.json: .*{cause}"):
        folders(odd)


def test_two_sets_of_one_name_are_refused(two_sets):
    with pytest.raises(DartlitError, match="have one name"):
        folders([two_sets[0], two_sets[0]])
