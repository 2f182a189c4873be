"""No machine that runs the tests has a camera, so Linux's nodes and OpenCV's capture are made up."""

import struct
import threading
from unittest import mock

import cv2
import numpy as np
import pytest

from dartlit.media.cameras import is_live, live_cameras, live_frames, shown_name
from dartlit.media.device_list import lasting_names, list_devices
from dartlit.media.read import ImageError
from tests.playing import until

PICTURE = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
CAPTURE, METADATA, CODEC, RAW_SENSOR = 0x04200001, 0x04A00000, 0x04204000, 0x24200001


@pytest.fixture
def boot(tmp_path_factory, monkeypatch):
    """Takes the cameras, as titles and sockets, in the order in which Linux finds them."""

    def start(*cameras):
        dev = tmp_path_factory.mktemp("dev")
        nodes = {
            10: ("bcm2835-codec", "", CODEC),
            14: ("bcm2835-isp", "", CAPTURE),
            19: ("unicam", "", RAW_SENSOR),
        }
        for number, (title, socket) in enumerate(cameras):
            nodes |= {2 * number: ("uvcvideo", title, CAPTURE), 2 * number + 1: ("uvcvideo", title, METADATA)}
            for link in (dev / "v4l/by-id" / title, dev / "v4l/by-path" / socket):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(f"../../video{2 * number}")
        for number, (driver, title, abilities) in nodes.items():
            capability = struct.pack(
                "16s32s32s6I", driver.encode(), title.encode(), b"", 0, 2**32 - 1, abilities, 0, 0, 0
            )
            (dev / f"video{number}").write_bytes(capability)
        monkeypatch.setattr("dartlit.media.device_list._DEV", dev)
        return dev

    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("fcntl.ioctl", lambda node, request, buffer: node.read(len(buffer)))
    return start


def short(names):
    return [name.rpartition("v4l/")[2] for name in names]


def test_only_cameras_are_offered_under_names_that_outlast_a_boot(boot):
    cameras = [("Wide", "usb-1"), ("Twin", "usb-2"), ("Twin", "usb-3")]
    boot(*cameras)
    assert short(list_devices()) == ["by-id/Wide", "by-path/usb-2", "by-path/usb-3"]
    dev = boot(*cameras[::-1])
    assert short(list_devices()) == ["by-path/usb-3", "by-path/usb-2", "by-id/Wide"]
    assert short(lasting_names([f"{dev}/video4", "film.mp4"])) == ["by-id/Wide", "film.mp4"]


@pytest.mark.parametrize(
    ("typed", "meant"), [("0 1", "AB"), ("0 2", "AB"), ("0 1 2", "ABC"), ("4", "C"), ("0 7", "A7")]
)
def test_numbers_are_cameras_whichever_way_they_are_counted(boot, typed, meant):
    boot(("A", "usb-1"), ("B", "usb-2"), ("C", "usb-3"))
    assert "".join(name[-1] for name in lasting_names(typed.split())) == meant


class Capture:
    """On a bus that carries pictures up to a width. It gives two frames, and then what `ending` does."""

    def __init__(self, most_width=1920, ending=lambda: (False, None)):
        self.most_width, self.ending, self.settings, self.frames, self.is_released = (
            most_width,
            ending,
            {},
            0,
            False,
        )
        self.set, self.isOpened = self.settings.__setitem__, lambda: True

    def read(self):
        if self.settings[cv2.CAP_PROP_FRAME_WIDTH] > self.most_width:
            return False, None
        self.frames += 1
        return (True, PICTURE[..., ::-1].copy()) if self.frames <= 2 else self.ending()

    def release(self):
        self.is_released = True


@pytest.mark.parametrize(
    ("source", "most_width", "tried"),
    [
        ("2", 1920, [1920]),
        ("2", 700, [1920, 1280, 640]),
        ("2@800x600", 1920, [800]),
        ("2@800x600", 700, [800, 640]),
    ],
)
def test_the_size_is_the_chosen_one_or_the_largest_that_the_bus_carries(source, most_width, tried):
    captures = [Capture(most_width) for _ in tried]
    with mock.patch("cv2.VideoCapture", side_effect=captures):
        np.testing.assert_array_equal(list(live_frames(source)), [PICTURE] * 2)
    assert [capture.settings[cv2.CAP_PROP_FRAME_WIDTH] for capture in captures] == tried
    assert all(capture.is_released for capture in captures)
    assert (is_live(source), shown_name(source)) == (True, "2")


def test_a_full_bus_is_named():
    with mock.patch("cv2.VideoCapture", return_value=Capture(0)), pytest.raises(ImageError, match="USB bus"):
        next(live_frames("0"))


@pytest.mark.parametrize(
    ("platform", "backend"),
    [("linux", cv2.CAP_V4L2), ("win32", cv2.CAP_DSHOW), ("darwin", cv2.CAP_AVFOUNDATION)],
)
def test_a_camera_is_opened_as_its_system_needs_and_again_after_an_error(monkeypatch, platform, backend):
    calls = []

    def open_capture(*arguments):
        calls.append((arguments, threading.current_thread() is threading.main_thread()))
        return Capture(ending=mock.Mock(side_effect=cv2.error("a broken frame")))

    monkeypatch.setattr("cv2.VideoCapture", open_capture)
    monkeypatch.setattr("dartlit.media.cameras._RETRY_SECONDS", 0.01)
    with mock.patch("sys.platform", platform):
        (camera,) = live_cameras(["77"], threading.Event())
        until(lambda: camera.latest and camera.latest.number > 2)
        camera.close()
    assert calls[0] == ((77, backend), platform == "darwin")
