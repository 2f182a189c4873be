"""The cameras that a game can be played with: devices, streams, browsers, recordings and the demo."""

import threading
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.domain.board import STANDARD_BOARD
from dartlit.inference.follow.sources import Sources, Step, live_steps
from dartlit.media.cameras import Camera, Connect, connection_to, is_live, shown_name
from dartlit.media.device_list import list_devices

DEMO, BROWSER = "demo", "browser:"
_DEMO_VISITS, _DEMO_SEED, _DEMO_RATE, _DEMO_SIDE = 200, 14, 10, 720
# The script's players hurry: at this pace there is time to read the board and correct a dart.
_DEMO_SLOWER = 2.0
_STILL_SECONDS = 2.0
_LISTED_SECONDS = 3


class LiveCameras:
    def __init__(self, names: Sequence[str]) -> None:
        self.names, self._arrived = names, threading.Event()
        self._cameras = [Camera(title_of(name), _connect(name), self._arrived) for name in names]

    def steps(self) -> Iterator[Step]:
        return live_steps(self._cameras, self._arrived)

    def problem(self, camera: int) -> str | None:
        return self._cameras[camera].trouble

    def put(self, name: str, frame: object) -> None:
        self._cameras[self.names.index(name)].put(frame)

    def close(self) -> None:
        for camera in self._cameras:
            camera.close()


class Recordings:
    """Played once, at their own speed. No frame is skipped, so the events are those of `follow`."""

    def __init__(self, names: Sequence[str], hurried: int = 0) -> None:
        """The first `hurried` frames come as fast as they are taken."""
        self.names, self._hurried, self._sources = names, hurried, Sources(names)

    def steps(self) -> Iterator[Step | None]:
        start = time.monotonic()
        for number, step in enumerate(self._sources):
            seconds = step.when["time"]
            seconds = step.when["frame"] * _STILL_SECONDS if seconds is None else seconds
            if number < self._hurried:
                start = time.monotonic() - seconds
            while (wait := start + seconds - time.monotonic()) > 0:
                time.sleep(min(wait, 0.2))
                yield None
            yield step

    def problem(self, camera: int) -> str | None:
        return "Part of the recording could not be read." if self._sources.failures else None

    def close(self) -> None:
        pass


def is_recording(name: str) -> bool:
    return not (name == DEMO or name.startswith(BROWSER) or is_live(name))


def title_of(name: str) -> str:
    if name == DEMO:
        return "Rendered demo"
    if name.startswith(BROWSER):
        return "A browser's camera"
    if is_recording(name):
        return Path(name).name
    name = shown_name(name)
    return devices().get(name) or (f"Camera {name}" if name.isdecimal() else name)


def devices() -> dict[str, str]:
    """This machine's cameras, with their titles. Every page asks all the time, and listing opens each."""
    return _devices_at(time.monotonic() // _LISTED_SECONDS)


@lru_cache(1)
def _devices_at(moment: float) -> dict[str, str]:
    return list_devices()


def _connect(name: str) -> Connect | None:
    if name.startswith(BROWSER):
        return None
    return _demo_frames if name == DEMO else connection_to(name)


def _demo_frames() -> Iterator[object]:
    script = Script(_DEMO_VISITS, _DEMO_SEED, STANDARD_BOARD, _DEMO_RATE, calm=True)
    camera, step = FilmCamera(script, 0, _DEMO_SIDE, STANDARD_BOARD), _DEMO_SLOWER / _DEMO_RATE
    # Paced frame by frame: a machine that is slow must not catch up by hurrying through a throw.
    for shot in script:
        yield camera.shoot(shot.moment)
        time.sleep(step)
