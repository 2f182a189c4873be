"""Live sources. Each is read by a thread that keeps only the latest frame, so no reader falls behind."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import cv2

from dartlit.errors import DartlitError
from dartlit.media.read import ImageError

_TIMEOUT_SECONDS, _RETRY_SECONDS = 5.0, 1.0
_WANTED = {cv2.CAP_PROP_FRAME_WIDTH: 1920, cv2.CAP_PROP_FRAME_HEIGHT: 1080}
_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "tcp", "udp", "rtp", "srt")
_USUAL_RATE = 25

# Opens a source anew, and yields its frames as they come.
Connect: TypeAlias = Callable[[], Iterator[object]]

logger = logging.getLogger(__name__)


class Latest(NamedTuple):
    frame: object
    number: int  # counts the frames that nobody took too


def is_live(source: str) -> bool:
    """A file whose name is a number comes first."""
    path = Path(source)
    return _is_url(source) or path.is_char_device() or (source.isdecimal() and not path.exists())


def shown_name(source: str) -> str:
    """Without the password and the query that a stream's address may hold."""
    return re.sub(r"//.*@", "//", source).split("?")[0] if _is_url(source) else source


def _is_url(source: str) -> bool:
    return source.lower().startswith(tuple(f"{scheme}://" for scheme in _SCHEMES))


def live_frames(source: str) -> Iterator[object]:
    return _stream_frames(source) if _is_url(source) else _device_frames(source)


def _stream_frames(url: str) -> Iterator[object]:
    import av

    # A playlist must not make FFmpeg open this machine's files.
    options = {"protocol_whitelist": ",".join([*_SCHEMES, "tls", "crypto"]), "analyzeduration": "1000000"}
    options |= {"rtsp_flags": "prefer_tcp"} if url.lower().startswith("rtsp") else {}
    try:
        with av.open(url, options=options, timeout=_TIMEOUT_SECONDS, metadata_errors="ignore") as stream:
            if not stream.streams.video:
                raise ImageError(shown_name(url), "it holds no video")
            for packet in stream.demux(video=0):
                try:
                    yield from packet.decode()
                except av.InvalidDataError:  # as when a stream is joined between two key frames
                    continue
    except av.FFmpegError as error:
        cause = "it does not answer" if isinstance(error, av.ExitError) else str(error.strerror)
        raise ImageError(shown_name(url), cause) from error


def _device_frames(name: str) -> Iterator[object]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    device = cv2.VideoCapture(int(name)) if name.isdecimal() and len(name) < 4 else cv2.VideoCapture(name)
    try:
        if not device.isOpened():
            raise ImageError(f"camera {name}", "there is none, or another program has it")
        # Uncompressed, USB carries only a few frames a second.
        device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        for setting, value in _WANTED.items():
            device.set(setting, value)
        while (read := device.read())[0]:
            yield cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
    finally:
        device.release()


def timed_frames(path: Path) -> Iterator[tuple[float, object]]:
    """A video's frames, with the seconds since the first. They never go back, even where a file's do."""
    from dartlit.media.video import read_video

    seconds, stamp = 0.0, None
    for index, frame in enumerate(read_video(path)):
        step = 0 if stamp is None or frame.time is None else frame.time - stamp
        seconds += step if step > 0 else bool(index) / _USUAL_RATE
        stamp = frame.time
        yield round(seconds, 6), frame


class Camera:
    """It connects again whenever its source drops. With no `connect`, frames come by `put`."""

    def __init__(self, name: str, connect: Connect | None, arrived: threading.Event) -> None:
        """`arrived` is set at each frame."""
        self.name, self._connect, self._arrived = name, connect, arrived
        self.latest: Latest | None = None
        self.trouble: str | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def put(self, frame: object) -> None:
        self.latest = Latest(frame, self.latest.number + 1 if self.latest else 0)
        self._arrived.set()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(_RETRY_SECONDS)

    def _read(self) -> None:
        while self._connect and not self._closed.is_set():
            trouble = f"{self.name} has ended"
            try:
                for frame in self._connect():
                    if self._closed.is_set():
                        return
                    if self.trouble:
                        self.trouble = None
                        logger.warning("%s is connected", self.name)
                    self.put(frame)
            except DartlitError as error:
                trouble = str(error)
            if not self.trouble and self.latest:
                logger.warning("Warning: %s. Reconnecting", trouble)
            self.trouble = trouble
            self._arrived.set()
            if self._closed.wait(_RETRY_SECONDS):
                return
