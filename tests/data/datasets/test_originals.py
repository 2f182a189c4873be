from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Crop
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import DartlitError
from dartlit.media.read import read_image
from tests.running import dartlit
from tests.scenes import clutter, paste

BBOX = Crop(40, 552, 200, 712)


def write_set(rendered, folder, image_of):
    rows = [replace(row, crop=BBOX) for row in read_labels(rendered / "labels.json")[0][:6]]
    for row in rows:
        (folder / row.folder).mkdir(exist_ok=True)
        image_of(row, Image.open(rendered / row.path)).save(folder / row.path, quality=95)
    write_labels(folder / "labels.json", rows)


def original(row, crop):
    return Image.fromarray(paste(clutter(900, 640), np.asarray(crop), (BBOX.x0, BBOX.y0)))


KINDS = {
    "originals": original,
    "crops of the bbox's size": lambda row, crop: crop,
    "crops that could hold the bbox": lambda row, crop: crop.resize((800, 800)),
    "a folder of each": lambda row, crop: (
        original(row, crop) if row.folder == "val" else crop.resize((800, 800))
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_net_sees_the_crop_whatever_is_stored(rendered, tmp_path, kind):
    write_set(rendered, tmp_path, KINDS[kind])
    splits, images = PhotoSet(tmp_path).load(STANDARD_BOARD)
    rows = splits.train + splits.val
    assert len(rows) == 6
    for row in rows:
        assert np.abs(images.read(row, 512) - read_image(rendered / row.path).pixels.astype(int)).mean() < 4


def test_where_nothing_tells_it_stops_until_the_user_does(rendered, tmp_path):
    write_set(rendered, tmp_path, lambda row, crop: Image.effect_noise((900, 640), 60))
    with pytest.raises(DartlitError, match=r"6 bad rows:\n.*original or the crop.*data\.crop"):
        PhotoSet(tmp_path).load(STANDARD_BOARD)
    for crop in (False, True):
        splits, _ = PhotoSet(tmp_path, crop=crop, trust_split=True).load(STANDARD_BOARD)
        assert {row.is_on_original for row in splits.train} == {crop}
    convert = ["convert", tmp_path, "--to", "coco", "--output", tmp_path / "out/coco.json"]
    assert [dartlit(*convert), dartlit(*convert, "--no-crop")] == [1, 0]


def test_other_tools_get_points_on_the_originals(rendered, tmp_path):
    write_set(rendered, tmp_path, original)
    assert dartlit("convert", tmp_path, "--to", "coco", "--output", tmp_path / "out/coco.json") == 0
    assert dartlit("convert", tmp_path / "out/coco.json", "--output", tmp_path / "back.json") == 0
    stated, back = (read_labels(tmp_path / name)[0][0] for name in ("labels.json", "back.json"))
    np.testing.assert_allclose(back.calibration_xy * (900, 640), stated.calibration_xy * 512 + (200, 40))
