import json
import os
from urllib.parse import unquote
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from dartlit import Scorer
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.verify import shows_board
from tests.running import SAMPLE_MODEL, SAMPLES, dartlit
from tests.scenes import CLEAR_ROW, clutter, paste
from tests.videos import write_video

SIDE, CORNER, FRAME = 500, (700, 200), (1400, 900)


@pytest.fixture(scope="module")
def prelabelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prelabelled")
    (folder / "photos/day 1").mkdir(parents=True)
    wide = Image.fromarray(paste(clutter(*FRAME), draw_row(CLEAR_ROW, SIDE, 0, STANDARD_BOARD), CORNER))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    wide.rotate(90, expand=True).save(folder / "photos/day 1/é #1.JPG", quality=95, exif=exif)
    Image.fromarray(clutter(300, 200)).save(folder / "photos/wall.png")
    (folder / "photos/broken.jpg").touch()
    assert dartlit("prelabel", folder / "photos", "--output", folder / "tasks", "--model", SAMPLE_MODEL) == 1
    assert dartlit("convert", folder / "tasks/tasks.json", "--output", folder / "labels.json") == 0
    return folder


def test_the_least_certain_comes_first_with_its_preview_and_config(prelabelled):
    wall, board = json.loads((prelabelled / "tasks/tasks.json").read_bytes())
    assert (wall["data"]["photo_name"], wall["predictions"][0]["result"]) == ("wall.png", [])
    preview = Image.open(prelabelled / "tasks" / unquote(board["data"]["image"].partition("?d=")[2]))
    assert (preview.size, dict(preview.getexif())) == (FRAME, {})
    labels = {
        label.get("value") for label in ElementTree.parse(prelabelled / "tasks/config.xml").iter("Label")
    }
    assert {region["value"]["keypointlabels"][0] for region in board["predictions"][0]["result"]} == labels


def test_an_uncropped_rotated_photo_comes_back_in_place_and_is_framed(prelabelled):
    (row,), _ = read_labels(prelabelled / "labels.json")
    assert (row.path, row.labelled_by) == ("photos/day 1/é #1.JPG", "model-labelled")
    np.testing.assert_allclose(row.calibration_xy * FRAME, CLEAR_ROW.calibration_xy * SIDE + CORNER, atol=4)
    images = ImageFolder(prelabelled)
    (framed,), _ = images.check([row])
    assert np.ptp(framed.calibration_xy, axis=0).min() > 0.7
    assert shows_board(images.read(framed, 320), framed.calibration_xy)


@pytest.mark.parametrize("name", ["label_studio_v1.json", "label_studio_min_v1.json"])
def test_an_export_of_a_real_server(tmp_path, name):
    assert dartlit("convert", SAMPLES / name, "--output", tmp_path / "labels.json") == 0
    rows = read_labels(tmp_path / "labels.json")[0]
    assert [row.tips for row in rows if not row.is_model_labelled] == [((0.5, 0.55),)]
    assert [row.name for row in rows] == [f"turned #{orientation} é+.JPG" for orientation in (1, 3, 6, 8)]


def test_it_marks_the_darts_that_predict_scores(real_data, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for photo in sorted((real_data / "photos/cabinet/utrecht_01_07_2023_2").iterdir())[::4]:
        (photos / photo.name).symlink_to(photo)
    assert dartlit("prelabel", photos, "--output", tmp_path) == 0
    assert dartlit("convert", tmp_path / "tasks.json", "--output", tmp_path / "labels.json") == 0
    rows, scorer = read_labels(tmp_path / "labels.json")[0], Scorer.load()
    assert len(rows) == 14
    for row in rows:
        tips = np.reshape([dart["xy"] for dart in scorer.score(tmp_path / row.path)["darts"]], (-1, 2))
        np.testing.assert_allclose(800 * row.tips_xy, tips, atol=0.01)


def prelabel(photos, output, *more):
    return dartlit("prelabel", photos, "--output", output, "--model", SAMPLE_MODEL, *more)


def previews_of(output):
    tasks = json.loads((output / "tasks.json").read_bytes())
    return [output / unquote(task["data"]["image"].partition("?d=")[2]) for task in tasks]


def test_a_second_round_keeps_the_previews_of_the_first(tmp_path):
    previews = []
    for day, width in (("monday", 60), ("tuesday", 80), ("monday", 60)):
        (tmp_path / day).mkdir(exist_ok=True)
        Image.new("RGB", (width, 40)).save(tmp_path / day / "IMG_1.jpg")
        assert prelabel(tmp_path / day, tmp_path / "tasks") == 0
        previews += previews_of(tmp_path / "tasks")
    assert [Image.open(path).width for path in previews] == [60, 80, 60]
    assert previews[0] == previews[2]


@pytest.mark.parametrize("name", ["tasks.json", "config.xml"])
def test_anothers_file_is_kept(prelabelled, tmp_path, name):
    exported = (SAMPLES / "label_studio_v1.json").read_bytes()
    (tmp_path / name).write_bytes(exported)
    assert prelabel(prelabelled / "photos", tmp_path) == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [exported]


def converted(output, labels):
    """The rows, each of whose images must open as training opens it."""
    assert dartlit("convert", output / "tasks.json", "--output", labels) == 0
    rows, bad = ImageFolder(labels.parent).check(read_labels(labels)[0])
    assert bad == []
    return rows


@pytest.mark.parametrize(("more", "frames"), [([], [0, 10]), (["--every", 5], [0, 5, 10])])
def test_a_videos_frames_become_files_to_train_on(tmp_path, more, frames):
    picture = draw_row(CLEAR_ROW, 512, 0, STANDARD_BOARD)
    still = [av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuv420p") for _ in range(12)]
    video = write_video(tmp_path / "game.mp4", still)
    for source in (video, tmp_path):  # the second round must not take the first's stills for photos
        assert prelabel(source, tmp_path / "tasks", *more) == 0
    rows = converted(tmp_path / "tasks", tmp_path / "labels.json")
    assert [row.path for row in rows] == [f"tasks/stills/game.mp4/{frame:06d}.jpg" for frame in frames]
    np.testing.assert_allclose(rows[-1].calibration_xy, CLEAR_ROW.calibration_xy, atol=0.01)


def test_names_in_latin_1(tmp_path):
    (tmp_path / "photos").mkdir()
    for seed, name in enumerate([b"caf\xe9.jpg", b"caf\xe8.jpg"]):
        picture = Image.fromarray(draw_row(CLEAR_ROW, 512, seed, STANDARD_BOARD))
        picture.save(tmp_path / "photos" / os.fsdecode(name))
    assert prelabel(tmp_path / "photos", tmp_path / "tasks") == 0
    assert "\\udc" not in (tmp_path / "tasks/tasks.json").read_text()
    rows = converted(tmp_path / "tasks", tmp_path / "labels.json")
    originals = {file.read_bytes() for file in (tmp_path / "photos").iterdir()}
    assert {(tmp_path / row.path).read_bytes() for row in rows} == originals
