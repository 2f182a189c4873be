import json
import re
import shutil
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PIL import Image

from dartlit.cli.config.overrides import compose_config
from dartlit.cli.config.planning import plan_run, resolve
from dartlit.data.datasets.deepdarts import DeepDartsSet
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Crop
from dartlit.data.labels.splits import assign_folders, split_rows
from dartlit.data.synthetic.scene import invent_rows
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import DartlitError


@pytest.fixture
def damaged(rendered, tmp_path):
    root = shutil.copytree(rendered, tmp_path / "set")
    (root / "train/000001.jpg").unlink()
    (root / "val/000002.jpg").write_bytes((root / "val/000002.jpg").read_bytes()[:5000])
    labels = json.loads((root / "labels.json").read_text())
    labels["train-3"]["xy"][1] = labels["train-3"]["xy"][0]
    (root / "labels.json").write_text(json.dumps(labels))
    return root


def test_every_bad_row_is_listed(damaged):
    with pytest.raises(DartlitError) as raised:
        PhotoSet(damaged).load(STANDARD_BOARD)
    title, missing, repeated, truncated, advice = str(raised.value).splitlines()
    assert "labels.json has 3 bad rows" in title
    assert "row train-1 (train/000001.jpg): the image is missing" in missing
    assert "row train-3 (train/000003.jpg): a calibration point is repeated" in repeated
    assert "row val-2 (val/000002.jpg): cannot read the image: image file is truncated" in truncated
    assert "data.on_bad=skip" in advice


def test_skipping(damaged):
    with mock.patch("dartlit.data.labels.tally.logger") as logger:
        splits, _ = PhotoSet(damaged, on_bad="skip").load(STANDARD_BOARD)
    form, *values = logger.info.call_args.args
    assert re.fullmatch(r"Read 20 images \(20 boards, .*\n  Left out: bad rows \(3\)", form % tuple(values))
    assert list(map(len, splits)) == [14, 6, 0]


@pytest.mark.parametrize(("name", "sizes"), [("d1", [12000, 1000, 2000]), ("d2", [830, 70, 150])])
def test_the_papers_splits(benchmark_rows, tmp_path, name, sizes):
    source = plan_run(resolve(compose_config([f"data=deepdarts_{name}"])), tmp_path).data.source
    rows = [row for row in benchmark_rows if row.folder.startswith(source.folder_prefix)]
    folders = assign_folders({"val": source.val_folders, "test": source.test_folders})
    assert source.trust_split
    assert list(map(len, split_rows(rows, folders, 0.2))) == sizes


@pytest.mark.parametrize(
    ("place", "shade"), [("800", 0), ("cropped_images/800", 0), (".", 0), ("images", 255)]
)
def test_the_benchmarks_layouts(tmp_path, place, shade):
    rows = invent_rows("train", 3, 0, STANDARD_BOARD)
    rows = [
        replace(row, folder=f"{name}_x", crop=Crop(0, 64, 64, 128))
        for row, name in zip(rows, ["d1", "d1", "d2"], strict=True)
    ]
    write_labels(tmp_path / "labels.json", rows)
    with pytest.raises(DartlitError, match="IEEE DataPort"):
        DeepDartsSet(tmp_path).load(STANDARD_BOARD)
    (tmp_path / place / "d1_x").mkdir(parents=True)
    left_black = np.repeat([[0] * 64 + [255] * 64], 64, axis=0).astype(np.uint8)
    for row in rows[:2]:
        Image.fromarray(left_black).save(tmp_path / place / row.path)
    source = DeepDartsSet(tmp_path, crop=False if place == "." else None, trust_split=True)
    splits, images = source.load(STANDARD_BOARD)
    assert list(map(len, splits)) == [1, 1, 0]
    assert images.read(rows[0], 32)[16, 8, 0] == shade
