"""Live sources. Each is read by a thread that keeps only the latest frame, so no reader falls behind."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from dartlit.errors import DartlitError
from dartlit.media.device_list import lasting_names
from dartlit.media.devices import Device, ask_permission, device_frames, is_device
from dartlit.media.streams import is_url, stream_frames, without_secrets

_RETRY_SECONDS = 1.0
_USUAL_RATE = 25

# Opens a source anew, and yields its frames as they come.
Connect: TypeAlias = Callable[[], Iterator[object]]

logger = logging.getLogger(__name__)


class Latest(NamedTuple):
    frame: object
    number: int  # counts the frames that nobody took too


def is_live(source: str) -> bool:
    return is_url(source) or is_device(source)


def shown_name(source: str) -> str:
    """Without the password and the query of a stream, or the size of a device."""
    if is_url(source):
        return without_secrets(source)
    return Device.parse(source).name if is_device(source) else source


def lasting_sources(sources: Sequence[str]) -> list[str]:
    """With each device under a name that outlasts a reboot."""
    devices = {source: Device.parse(source) for source in sources if is_device(source)}
    names = lasting_names([device.name for device in devices.values()])
    renamed = {
        source: str(Device(name, devices[source].size)) for source, name in zip(devices, names, strict=True)
    }
    return [renamed.get(source, source) for source in sources]


def live_frames(source: str) -> Iterator[object]:
    return stream_frames(source) if is_url(source) else device_frames(Device.parse(source))


def connection_to(source: str) -> Connect:
    if not is_url(source):
        ask_permission(Device.parse(source))
    return partial(live_frames, source)


def live_cameras(sources: Sequence[str], arrived: threading.Event) -> list["Camera"]:
    return [Camera(shown_name(source), connection_to(source), arrived) for source in lasting_sources(sources)]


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
