import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.media.pixel_limit import MOST_PIXELS, raised_limit
from dartlit.media.read import ImageError, read_image
from dartlit.media.resize import stretch
from tests.blobs import distance_to_blob, draw_blobs
from tests.running import SAMPLES
from tests.scenes import CLEAR_ROW

PICTURE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def save_turned(path, picture, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(STORED[orientation](picture)).save(path, exif=exif.tobytes(), quality=98)
    return path


@pytest.mark.parametrize("orientation", STORED)
def test_orientations(tmp_path, orientation):
    np.testing.assert_array_equal(
        read_image(save_turned(tmp_path / "a.png", PICTURE, orientation)).pixels, PICTURE
    )


def test_a_heic_comes_upright_and_not_as_its_thumbnail():
    """pillow-heif wrote the sample, on its side and with a thumbnail of 128 px."""
    pixels, _ = read_image(SAMPLES / "turned.heic", 32)
    assert np.abs(pixels - draw_row(CLEAR_ROW, 192, 0, STANDARD_BOARD)[:, 16:-16].astype(int)).mean() < 8


def test_sixteen_bits_are_scaled_and_not_clipped(tmp_path):
    Image.fromarray(PICTURE[..., 0].astype(np.uint16) * 257).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png").pixels[..., 1], PICTURE[..., 0])


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("crop", [None, (601, 1402, 1203, 2000)])
def test_a_point_keeps_its_place_through_reduced_decoding_cropping_and_stretching(
    tmp_path, orientation, crop
):
    width, height, x, y = 2001, 1403, 1803.4, 1211.7
    path = save_turned(
        tmp_path / "a.jpg", draw_blobs(width, height, [(x / width, y / height)], 20), orientation
    )
    y0, y1, x0, x1 = crop or (0, height, 0, width)
    image, full_size = read_image(path, 160, crop)
    assert full_size == (width, height)
    assert 160 <= min(image.shape[:2]) < 320
    assert distance_to_blob(stretch(image, 160), ((x - x0) / (x1 - x0), (y - y0) / (y1 - y0)), 15) < 0.1


@pytest.mark.parametrize(("mode", "orientation"), [("RGB", 1), ("RGBA", 6), ("P", 3), ("L", 8)])
def test_a_huge_image_is_reduced_in_strips_and_keeps_its_points(tmp_path, monkeypatch, mode, orientation):
    monkeypatch.setattr("dartlit.media.read._LARGE_PIXELS", 10**5)
    monkeypatch.setattr("dartlit.media.read._STRIP_PIXELS", 10**4)
    path = save_turned(tmp_path / "a.png", draw_blobs(801, 703, [(0.9, 0.8)], 12), orientation)
    stored = Image.open(path)
    stored.convert(mode, palette=Image.Palette.ADAPTIVE).save(path, exif=stored.getexif())
    image, full_size = read_image(path, 160)
    assert (image.shape, full_size) == ((176, 201, 3), (801, 703))
    assert distance_to_blob(stretch(image, 160), (0.9, 0.8), 15) < 0.1


def test_a_thin_line_survives_a_large_reduction():
    for column in range(500, 510):
        image = np.zeros((1000, 1000, 3), np.uint8)
        image[:, column] = 255
        assert stretch(image, 96).max() > 5


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: b"text", "not a whole image"),
    ],
)
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_broken_files(tmp_path, name, spoil, cause):
    path = save_turned(
        tmp_path / name, np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype=np.uint8), 1
    )
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ImageError, match=f"{name}.*{cause}"):
        read_image(path, 32)


def test_cropping_a_crop_is_refused(tmp_path):
    with pytest.raises(ImageError, match="cropped already"):
        read_image(save_turned(tmp_path / "a.png", PICTURE, 1), crop=(2297, 3949, 676, 2328))


def test_importing_dartlit_leaves_pillows_limit_alone():
    code = "from PIL import Image; before = Image.MAX_IMAGE_PIXELS; from dartlit import Scorer; "
    code += "print(Image.MAX_IMAGE_PIXELS - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0\n"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.avif", "a.tif"])
def test_a_photo_is_held_to_our_limit_and_not_to_pillows(tmp_path, monkeypatch, name):
    photo = save_turned(tmp_path / name, PICTURE, 6)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 4)
    assert read_image(photo).full_size == (8, 6)
    assert read_image(SAMPLES / "turned.heic").full_size == (160, 192)
    assert Image.MAX_IMAGE_PIXELS == 4
    monkeypatch.setattr("dartlit.media.read.MOST_PIXELS", 47)
    with pytest.raises(ImageError, match="megapixels"):
        read_image(photo)


def test_the_programs_limit_returns_after_reads_that_overlap_or_fail(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 4)
    with raised_limit:
        with pytest.raises(ImageError):
            read_image(b"text")
        assert Image.MAX_IMAGE_PIXELS == MOST_PIXELS
    assert Image.MAX_IMAGE_PIXELS == 4
