"""The cameras that a game can be played with: devices, streams, browsers, recordings and the demo."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.domain.board import STANDARD_BOARD
from dartlit.inference.follow.sources import Sources, Step, live_steps
from dartlit.media.cameras import Camera, Connect, is_live, live_frames, shown_name

DEMO, BROWSER = "demo", "browser:"
_DEMO_VISITS, _DEMO_SEED, _DEMO_RATE, _DEMO_SIDE = 200, 14, 10, 720
# The script's players hurry: at this pace there is time to read the board and correct a dart.
_DEMO_SLOWER = 2.0
_STILL_SECONDS = 2.0
_PROBED_DEVICES = 3


class LiveCameras:
    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.ended, self._arrived = names, False, threading.Event()
        self._cameras = [Camera(title_of(name), _connect(name), self._arrived) for name in names]

    def steps(self) -> Iterator[Step | None]:
        return live_steps(self._cameras, self._arrived)

    def trouble(self, camera: int) -> str | None:
        return self._cameras[camera].trouble

    def put(self, name: str, frame: object) -> None:
        self._cameras[self.names.index(name)].put(frame)

    def close(self) -> None:
        for camera in self._cameras:
            camera.close()


class Recordings:
    """Played once, at their own speed. No frame is skipped, so the events are those of `follow`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.ended, self._sources = names, False, Sources(names)

    def steps(self) -> Iterator[Step | None]:
        start = time.monotonic()
        for step in self._sources:
            seconds = step.when["time"]
            due = start + (step.when["frame"] * _STILL_SECONDS if seconds is None else seconds)
            while (wait := due - time.monotonic()) > 0:
                time.sleep(min(wait, 0.2))
                yield None
            yield step
        self.ended = True

    def trouble(self, camera: int) -> str | None:
        return "Part of the recording could not be read." if self._sources.failures else None

    def close(self) -> None:
        pass


def is_recording(name: str) -> bool:
    return not (name == DEMO or name.startswith(BROWSER) or is_live(name))


def open_inputs(names: Sequence[str]) -> LiveCameras | Recordings:
    return Recordings(names) if any(map(is_recording, names)) else LiveCameras(names)


def title_of(name: str) -> str:
    if name == DEMO:
        return "Rendered demo"
    if name.startswith(BROWSER):
        return "A browser's camera"
    if is_recording(name):
        return Path(name).name
    return devices().get(name) or (f"Camera {name}" if name.isdecimal() else shown_name(name))


def devices() -> dict[str, str]:
    """This machine's cameras, with their titles. Only Linux lists them without switching them on."""
    if sys.platform != "linux":
        return {str(number): f"Camera {number}" for number in range(_PROBED_DEVICES)}
    return {
        f"/dev/{folder.name}": (folder / "name").read_text(errors="replace").strip()
        for folder in sorted(Path("/sys/class/video4linux").glob("video*"))
        # A camera's further nodes carry no picture.
        if (folder / "index").read_text().strip() == "0"
    }


def _connect(name: str) -> Connect | None:
    if name.startswith(BROWSER):
        return None
    return _demo_frames if name == DEMO else partial(live_frames, name)


def _demo_frames() -> Iterator[object]:
    script = Script(_DEMO_VISITS, _DEMO_SEED, STANDARD_BOARD, _DEMO_RATE, calm=True)
    camera, step = FilmCamera(script, 0, _DEMO_SIDE, STANDARD_BOARD), _DEMO_SLOWER / _DEMO_RATE
    # Paced frame by frame: a machine that is slow must not catch up by hurrying through a throw.
    for shot in script:
        yield camera.shoot(shot.moment)
        time.sleep(step)
