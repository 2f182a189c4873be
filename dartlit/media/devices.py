"""A camera that is plugged into this machine, through OpenCV."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

import cv2

from dartlit.domain.arrays import Pixels
from dartlit.media.device_list import list_devices
from dartlit.media.read import ImageError

_SIZES = ((1920, 1080), (1280, 720), (640, 480))
# Windows' default can take many seconds to open a camera.
_BACKENDS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}

logger = logging.getLogger(__name__)


class Device(NamedTuple):
    """Written as its name, which may be followed by a size, as in `0@1280x720`."""

    name: str
    size: tuple[int, int] | None = None

    @classmethod
    def parse(cls, source: str) -> Self:
        sized = re.fullmatch(r"(.+)@(\d{1,5})[xX×](\d{1,5})", source)
        return cls(sized[1], (int(sized[2]), int(sized[3]))) if sized else cls(source)

    def __str__(self) -> str:
        return "{}@{}x{}".format(self.name, *self.size) if self.size else self.name


def is_device(source: str) -> bool:
    """A file whose name is a number comes first. A camera that is unplugged is one all the same."""
    name = Device.parse(source).name
    is_gone = not Path(source).exists() and (name.isdecimal() or name.startswith(("/dev/video", "/dev/v4l/")))
    return is_gone or Path(name).is_char_device()


def ask_permission(device: Device) -> None:
    """macOS asks its user only when the main thread opens a camera."""
    if sys.platform == "darwin":
        with suppress(ImageError), _opened(device.name):
            pass


def device_frames(device: Device) -> Iterator[Pixels]:
    """Where the USB bus has no room for a size, the camera opens and then gives no frame."""
    wanted = device.size or _SIZES[0]
    for size in (wanted, *(smaller for smaller in _SIZES if smaller < wanted)):
        with _opened(device.name) as capture:
            if not capture.isOpened():
                raise ImageError(f"camera {device.name}", _why_not_open())
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
            # Uncompressed, USB carries only a few frames a second. Windows forgets this when the size is set.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            is_read, frame = capture.read()
            if not is_read:
                continue
            if size != wanted:
                logger.warning(
                    "Camera %s gives no picture at %d×%d, and runs at %d×%d", device.name, *wanted, *size
                )
            while is_read:
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
                is_read, frame = capture.read()
            return
    raise ImageError(
        f"camera {device.name}", "it gives no picture: its USB bus may be full, so try another socket"
    )


@contextmanager
def _opened(name: str) -> Iterator[cv2.VideoCapture]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    backend = _BACKENDS.get(sys.platform, cv2.CAP_ANY)
    try:
        is_number = name.isdecimal() and len(name) < 4
        capture = cv2.VideoCapture(int(name), backend) if is_number else cv2.VideoCapture(name, backend)
        try:
            yield capture
        finally:
            capture.release()
    except cv2.error as error:
        raise ImageError(f"camera {name}", f"OpenCV failed: {str(error).strip()}") from error


def _why_not_open() -> str:
    cause = "there is none, another program has it, or this one is not allowed to use it"
    known = list_devices() if sys.platform == "linux" else {}
    return f"{cause}. The cameras are: {', '.join(known)}" if known else cause
