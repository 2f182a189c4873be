"""The frames of several sources, in step."""

import heapq
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from dartlit.errors import DartlitError, UsageError
from dartlit.inference.follow.events import When
from dartlit.media.cameras import Camera, is_live, live_cameras, shown_name, timed_frames
from dartlit.media.files import is_photo, media_in, why_no_media
from dartlit.media.photo import Photo
from dartlit.media.read import ImageError

MOST_SOURCES = 8
_POLL_SECONDS = 0.2
# A video's last picture stays for this long, so that it can settle.
_LAST_SECONDS = 1.4

logger = logging.getLogger(__name__)


class Step(NamedTuple):
    frames: Sequence[object]  # None where a source has no new one
    when: When


class Sources:
    """A file that cannot be read does not stop the others. Its error is logged, and counted in `failures`."""

    def __init__(self, names: Sequence[str]) -> None:
        if len(names) > MOST_SOURCES:
            raise UsageError(f"expected at most {MOST_SOURCES} cameras, got {len(names)} sources")
        kinds = {_kind_of(name) for name in names}
        if len(kinds) > 1:
            raise UsageError(f"the sources must be of one kind, and these are {' and '.join(sorted(kinds))}")
        self._names, self.kind, self.failures = names, kinds.pop(), 0

    def __iter__(self) -> Iterator[Step]:
        return {"cameras": self._cameras, "folders": self._folders, "videos": self._videos}[self.kind]()

    def check(self) -> None:
        """Raises where a recording has no first picture."""
        for name in self._names:
            if self.kind == "videos":
                next(timed_frames(Path(name)), None)
            elif self.kind == "folders":
                _stills_in(name)

    def _cameras(self) -> Iterator[Step]:
        arrived = threading.Event()
        with ExitStack() as stack:
            cameras = live_cameras(self._names, arrived)
            for camera in cameras:
                stack.callback(camera.close)
            while not all(camera.latest or camera.trouble for camera in cameras):
                time.sleep(0.01)
            if not any(camera.latest for camera in cameras):
                raise DartlitError(cameras[0].trouble)
            for camera in cameras:
                if not camera.latest:
                    logger.warning("Warning: %s. Going on without it until it answers", camera.trouble)
            yield from live_steps(cameras, arrived)

    def _videos(self) -> Iterator[Step]:
        def stamped(index: int) -> Iterator[tuple[float, int, object]]:
            try:
                for seconds, frame in timed_frames(Path(self._names[index])):
                    yield seconds, index, frame
            except ImageError as error:
                self._fail(error)

        number, merged = -1, heapq.merge(*map(stamped, range(len(self._names))), key=lambda item: item[0])
        for seconds, group in groupby(merged, key=lambda item: item[0]):
            frames = {index: frame for _, index, frame in group}
            number += 0 in frames
            when = When(frame=max(number, 0), time=round(seconds, 3))
            yield Step([frames.get(index) for index in range(len(self._names))], when)
        if number >= 0:
            yield Step([None] * len(self._names), When(frame=number, time=round(seconds + _LAST_SECONDS, 3)))

    def _folders(self) -> Iterator[Step]:
        folders = [_stills_in(name) for name in self._names]
        if len(set(counts := [len(files) for files in folders])) > 1:
            logger.warning("Warning: the folders are matched by position, and hold %s stills", counts)
        for number, row in enumerate(zip_longest(*folders)):
            yield Step([file and self._still(file) for file in row], When(frame=number, time=None))

    def _still(self, file: Path) -> Photo | None:
        try:
            return Photo(file)
        except ImageError as error:
            self._fail(error)
            return None

    def _fail(self, error: ImageError) -> None:
        self.failures += 1
        logger.error("error: %s", error)


def live_steps(cameras: Sequence[Camera], arrived: threading.Event) -> Iterator[Step]:
    """Endless. Each step has the frames that have come since the last. Time passes without them too."""
    start, taken = time.monotonic(), [-1] * len(cameras)
    while True:
        arrived.wait(_POLL_SECONDS)
        arrived.clear()
        latest = [camera.latest for camera in cameras]
        frames = [
            newest.frame if newest and newest.number > last else None
            for newest, last in zip(latest, taken, strict=True)
        ]
        taken = [newest.number if newest else -1 for newest in latest]
        when = When(frame=max(taken[0], 0), time=round(time.monotonic() - start, 3))
        yield Step(frames, when)


def _stills_in(folder: str) -> list[Path]:
    if not (files := [file for file in media_in(Path(folder)) if is_photo(file)]):
        raise ImageError(folder, why_no_media(Path(folder)).removesuffix(" or video"))
    return files


def _kind_of(name: str) -> str:
    if is_live(name):
        return "cameras"
    if not Path(name).exists():
        raise ImageError(shown_name(name), "there is no such file, folder or camera")
    if Path(name).is_file() and is_photo(Path(name)):
        raise UsageError(f"{name} is one photo: name its folder, or use dartlit predict")
    return "folders" if Path(name).is_dir() else "videos"
