import os
import shutil
import struct
import zlib

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from dartlit import RawFrame, Scorer, score_darts
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import ring_box
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.verify import shows_board
from dartlit.inference.search import propose_rings
from dartlit.media.read import read_image
from tests.media.test_read import save_turned
from tests.running import SAMPLE_MODEL
from tests.scenes import CLEAR_ROW, clutter, paste

PICTURE = draw_row(CLEAR_ROW, 640, 0, STANDARD_BOARD)[:, 10:-10]
IMAGE = Image.fromarray(PICTURE)
SEGMENTS = sorted(score.segment for score in score_darts(CLEAR_ROW.calibration, CLEAR_ROW.tips))


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load(SAMPLE_MODEL)


def assert_scores_as(record, expected, pixels=1.5):
    assert record["status"] == "ok"
    assert sorted(dart["segment"] for dart in record["darts"]) == SEGMENTS
    np.testing.assert_allclose(record["calibration"], expected, atol=pixels)


def test_the_record(scorer):
    record = scorer.score(PICTURE)
    assert list(record) == ["image", "status", "total", "calibration", "darts", "warnings"]
    assert list(record["darts"][0]) == [
        "segment",
        "value",
        "xy",
        "board_mm",
        "confidence",
        "wire_mm",
        "runner_up",
    ]
    assert_scores_as(record, CLEAR_ROW.calibration_xy * 640 - [10, 0], pixels=3)
    again = score_darts(record["calibration"], [dart["xy"] for dart in record["darts"]])
    assert sum(score.value for score in again) == record["total"]


FORMS = {
    "фото 写真 é.JPG": lambda path: IMAGE.save(path, "JPEG", quality=95),
    "trailing.jpg": lambda path: (
        IMAGE.save(path, quality=95),
        path.write_bytes(path.read_bytes() + b"video" * 999),
    ),
    "multi.jpg": lambda path: IMAGE.save(
        path, "MPO", save_all=True, append_images=[IMAGE.rotate(90)], quality=95
    ),
    "cmyk.jpg": lambda path: IMAGE.convert("CMYK").save(path, quality=95),
    "a.webp": lambda path: IMAGE.save(path, quality=95),
    "alpha.png": lambda path: IMAGE.convert("RGBA").save(path),
    "deep.png": lambda path: cv2.imwrite(str(path), PICTURE[..., ::-1].astype(np.uint16) * 257),
    "png-in-disguise.jpg": lambda path: IMAGE.save(path, "PNG"),
    **{f"turned{n}.jpg": lambda path, n=n: save_turned(path, PICTURE, n) for n in range(1, 9)},
    **{f"turned.{kind}": lambda path: save_turned(path, PICTURE, 6) for kind in ("webp", "tiff")},
}


@pytest.mark.parametrize("name", FORMS)
def test_files_as_people_have_them(scorer, tmp_path, name):
    FORMS[name](tmp_path / name)
    assert_scores_as(scorer.score(tmp_path / name), scorer.score(PICTURE)["calibration"])


def test_a_grey_file_scores_as_the_same_greys_in_rgb(scorer, tmp_path):
    IMAGE.convert("L").save(tmp_path / "a.png")
    assert scorer.score(tmp_path / "a.png") | {"image": None} == scorer.score(
        IMAGE.convert("L").convert("RGB")
    )


def test_images_in_memory(scorer, tmp_path):
    plain = scorer.score(PICTURE)
    turned = Image.open(save_turned(tmp_path / "a.png", PICTURE, 8))
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(PICTURE), "rgb24")
    for image in (IMAGE, turned, frame, RawFrame(PICTURE.tobytes(), 620, 640, "rgb24")):
        assert scorer.score(image) == plain
    content = (tmp_path / "a.png").read_bytes()
    assert scorer.score(content) == scorer.score(memoryview(content)) == plain
    assert scorer.score(b"")["error"] == "it is not a whole image in a known format"
    assert_scores_as(scorer.score(frame.reformat(format="yuv420p")), plain["calibration"])
    with pytest.raises(ValueError, match="uint8"):
        scorer.score(PICTURE / 255)
    with pytest.raises(TypeError, match="got int"):
        scorer.score(7)


@pytest.mark.parametrize(
    ("frame", "corner", "side"),
    [
        ((1920, 1080), (1400, 560), 490),
        ((4000, 3000), (0, 100), 1020),
        ((1500, 4000), (300, 2500), 900),
        ((1400, 700), (500, 0), 700),
    ],
)
def test_an_uncropped_photo(scorer, tmp_path, frame, corner, side):
    wide = paste(clutter(*frame), draw_row(CLEAR_ROW, side, 0, STANDARD_BOARD), corner)
    record = scorer.score(save_turned(tmp_path / "a.jpg", wide, 6))
    assert_scores_as(record, CLEAR_ROW.calibration_xy * side + corner, pixels=side / 150)


@pytest.mark.parametrize(
    "image",
    [
        clutter(800, 600),
        np.zeros((500, 500, 3), np.uint8),
        np.zeros((1, 1, 3), np.uint8),
        clutter(3, 5000),
        PICTURE[:, :200],
    ],
    ids=["clutter", "black", "one-pixel", "strip", "a-third-of-a-board"],
)
def test_no_board(scorer, image):
    assert scorer.score(image) == {
        "image": None,
        "status": "no_board",
        "total": None,
        "calibration": None,
        "darts": [],
        "warnings": [],
    }


@pytest.mark.parametrize("height", [10001, 90000])
def test_too_many_pixels_are_refused_from_the_header(scorer, tmp_path, height):
    IMAGE.save(tmp_path / "a.png")
    data = bytearray((tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", 20000, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    assert scorer.score(tmp_path / "a.png")["error"] == "it has more than 200 megapixels"


def test_folders(scorer, rendered, tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("img10.JPG", "img2.jpg", "sub/a.jpeg", "._img2.jpg", "notes.txt"):
        shutil.copy(rendered / "val/000000.jpg", tmp_path / name)
    names = [record["image"] for record in scorer.score_all(tmp_path)]
    assert names == [str(tmp_path / name) for name in ("img2.jpg", "img10.JPG", "sub/a.jpeg")]


def test_both_row_forms(scorer):
    rows = scorer.detect([PICTURE, PICTURE])
    np.testing.assert_array_equal(rows[rows[:, 0] == 1, 1:], scorer.detect([PICTURE], rows="ncnn"))
    assert set(rows[:, 1]) == {1, 2, 3, 4, 5}
    assert scorer.detect([]).shape == (0, 7)


@pytest.mark.parametrize("name", ["cabinet", "faceon", "toy"])
def test_real_boards_are_proposed_and_believed_only_where_they_are(real_data, name):
    root = real_data / "photos" / name
    for row in read_labels(root / "labels.json")[0][::12]:
        picture = read_image(root / row.path).pixels
        assert shows_board(picture, row.calibration_xy)
        assert not shows_board(picture, row.calibration_xy + 0.04)
        board_to_image = fit_homography(STANDARD_BOARD.calibration_mm, row.calibration_xy)
        assert not shows_board(picture, project(board_to_image, STANDARD_BOARD.calibration_mm * 107.4 / 170))
        wide = paste(clutter(3200, 1800), picture, (2000, 300))
        ring = np.array(ring_box((row.calibration_xy * 800 + [2000, 300]) / [3200, 1800]))
        assert min((np.abs(box - ring) * ([3200, 1800] * 2)).max() for box in propose_rings(wide)[:4]) < 60


@pytest.mark.parametrize("name", ["faceon", "cabinet", "toy"])
def test_logos_and_darts_do_not_hide_a_real_board(real_data, name):
    images = ImageFolder(real_data / "photos" / name)
    rows, _ = read_labels(images.root / "labels.json")
    assert [row.path for row in rows if not shows_board(images.read(row, 400), row.calibration_xy)] == []


@pytest.mark.parametrize("suffix", [".jpg", ".mp4"])
def test_names_that_are_no_file(scorer, tmp_path, suffix):
    os.mkfifo(tmp_path / f"pipe{suffix}")
    for stem, cause in (("pipe", "a pipe"), ("a\0", "no file can have"), ("\ud800", "no file can have")):
        (record,) = scorer.score_all(tmp_path / f"{stem}{suffix}")
        assert cause in record["error"]
