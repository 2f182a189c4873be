import logging

import av
import numpy as np
import pytest

from dartlit import RawFrame
from dartlit.media.read import ImageError
from dartlit.media.video import frame_pixels, raw_pixels, read_video
from tests.videos import write_video

RED_AND_BLUE_SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
STEPS = {"yuv420p": (2, 2), "yuv422p": (1, 2), "yuv444p": (1, 1)}


def gradient(width, height):
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    return np.dstack([160 + 70 * x, 30 + 60 * y, 90 - 50 * x]).round().astype(np.uint8)


def to_yuv(picture, form, matrix="bt601", full_range=False):
    """From the standards' own formulas."""
    red, blue = RED_AND_BLUE_SHARES[matrix]
    rgb = picture / 255
    luma = rgb @ [red, 1 - red - blue, blue]
    chroma = [(rgb[..., 2] - luma) / (2 - 2 * blue), (rgb[..., 0] - luma) / (2 - 2 * red)]
    down, across = STEPS[form]
    planes = [255 * luma if full_range else 16 + 219 * luma]
    planes += [128 + (255 if full_range else 224) * plane[::down, ::across] for plane in chroma]
    return [plane.round().astype(np.uint8) for plane in planes]


def pack(planes, padding):
    padded = [np.pad(plane, ((0, 0), (0, padding)), constant_values=255) for plane in planes]
    return b"".join(plane.tobytes() for plane in padded), tuple(plane.shape[1] for plane in padded)


@pytest.mark.parametrize("form", STEPS)
@pytest.mark.parametrize("matrix", RED_AND_BLUE_SHARES)
@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize(("width", "height", "padding"), [(96, 64, 0), (97, 65, 13)])
def test_raw_yuv(form, matrix, full_range, width, height, padding):
    picture = gradient(width, height)
    data, strides = pack(to_yuv(picture, form, matrix, full_range), padding)
    pixels = raw_pixels(RawFrame(data, width, height, form, strides, matrix, full_range))
    assert np.abs(pixels - picture.astype(int)).max() <= 3


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_raw_rgb(rotation):
    picture = gradient(33, 17)
    stored = np.rot90(picture, -rotation // 90)
    data, strides = pack([stored.reshape(len(stored), -1)], 5)
    raw = RawFrame(data, *stored.shape[1::-1], "rgb24", strides, rotation=rotation)
    np.testing.assert_array_equal(raw_pixels(raw), picture)


def test_untagged_is_bt601_even_in_high_definition():
    picture = gradient(1280, 720)
    frame = av.VideoFrame.from_ndarray(np.array(to_yuv(picture, "yuv444p")), "yuv444p")
    assert np.abs(frame_pixels(frame) - picture.astype(int)).max() <= 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 5}, "is 32 bytes, got 24"),
        ({"strides": (3, 2, 2)}, "at least"),
        ({"format": "nv12"}, "one of"),
    ],
)
def test_a_buffer_that_does_not_fit(change, cause):
    with pytest.raises(ValueError, match=cause):
        RawFrame(**{"data": bytes(24), "width": 4, "height": 4} | change)


@pytest.mark.parametrize(
    ("rotation", "mirrored"), [(0, False), (90, False), (180, False), (270, False), (0, True)]
)
def test_a_files_matrix_range_and_rotation(tmp_path, rotation, mirrored):
    picture = gradient(96, 64)
    stored = np.rot90(np.fliplr(picture) if mirrored else picture, -rotation // 90)
    frame = av.VideoFrame.from_ndarray(np.array(to_yuv(stored, "yuv444p", "bt709", True)), "yuv444p")
    frame.colorspace, frame.color_range = 1, 2
    write_video(tmp_path / "a.mp4", [frame] * 2, rotation, mirrored)
    frames = [frame_pixels(frame) for frame in read_video(tmp_path / "a.mp4")]
    assert np.abs(np.array(frames) - [picture.astype(int)] * 2).max() <= 2


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_title_that_is_not_utf8(tmp_path, name):
    frame = av.VideoFrame.from_ndarray(np.zeros((3, 64, 64), np.uint8), "yuv444p")
    path = write_video(tmp_path / name, [frame] * 3, title="Cafe night")
    start, end = path.read_bytes().split(b"Cafe night")
    path.write_bytes(start + "Café night".encode("latin-1") + end)
    assert len(list(read_video(path))) == 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_file_that_breaks_off(tmp_path, name, kept):
    noise = np.random.default_rng(0).integers(256, size=(20, 3, 64, 64), dtype=np.uint8)
    path = write_video(tmp_path / name, [av.VideoFrame.from_ndarray(planes, "yuv444p") for planes in noise])
    assert len(list(read_video(path))) == 20
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ImageError, match=name):
        list(read_video(path))


@pytest.mark.parametrize("name", ["a.ts", "a.mp4"])
def test_it_goes_on_after_a_lost_packet(tmp_path, caplog, monkeypatch, name):
    monkeypatch.setattr("dartlit.media.video.logger", logging.getLogger())
    noise = np.random.default_rng(0).integers(256, size=(20, 3, 64, 64), dtype=np.uint8)
    path = write_video(tmp_path / name, [av.VideoFrame.from_ndarray(planes, "yuv444p") for planes in noise])
    with av.open(path) as video:
        start = [packet.pos for packet in video.demux()][8]
    data = path.read_bytes()
    # A transport stream loses one of its 188-byte cells, and an MP4 the start of a frame.
    lost = data[: start + 376] + data[start + 564 :], data[:start] + b"\xff" * 99 + data[start + 99 :]
    path.write_bytes(lost[name == "a.mp4"])
    frames = list(read_video(path))
    assert len(frames) >= 19
    assert frames[-1].time - frames[0].time == pytest.approx(1.9)
    assert "is damaged near frame" in caplog.text


@pytest.mark.parametrize("full_range", [False, True])
def test_ycgco(full_range):
    picture = gradient(96, 64)
    red, green, blue = np.moveaxis(picture * 1.0 if full_range else 16 + picture * (219 / 255), 2, 0)
    planes = [green / 2 + (red + blue) / 4, green / 2 - (red + blue) / 4 + 128, (red - blue) / 2 + 128]
    frame = av.VideoFrame.from_ndarray(np.round(planes).astype(np.uint8), "yuv444p")
    frame.colorspace, frame.color_range = 8, 1 + full_range
    for stored in (frame, subsampled(frame)):
        assert np.abs(frame_pixels(stored) - picture.astype(int)).max() <= 3


def subsampled(frame):
    luma, *chroma = frame.to_ndarray()
    planes = np.concatenate([luma.ravel(), *(plane[::2, ::2].ravel() for plane in chroma)])
    small = av.VideoFrame.from_ndarray(planes.reshape(-1, frame.width), "yuv420p")
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    return small


@pytest.mark.parametrize("matrix", [3, *range(10, 18)])
def test_the_matrices_that_ffmpeg_refuses_are_read_as_bt2020(matrix):
    picture = gradient(96, 64)
    frame = av.VideoFrame.from_ndarray(np.array(to_yuv(picture, "yuv444p", "bt2020")), "yuv444p")
    frame.colorspace = matrix
    assert np.abs(frame_pixels(frame) - picture.astype(int)).max() <= 2
