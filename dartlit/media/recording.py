"""Writes an H.264 video, a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer

from dartlit.common.atomic import writing_atomically
from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError

_MARK = "Recorded by dartlit"
_TICK = Fraction(1, 1000)


class Recorder:
    """Every picture is stretched to the size of the first."""

    def __init__(self, video: OutputContainer) -> None:
        self._video, self._ticks = video, -1
        self._stream = video.add_stream("libx264", options={"crf": "21", "preset": "veryfast", "bf": "0"})
        self._stream.time_base = self._stream.codec_context.time_base = _TICK

    @property
    def is_empty(self) -> bool:
        return self._ticks < 0

    def add(self, picture: Pixels, time: float) -> None:
        if self.is_empty:
            encoder = self._stream.codec_context
            encoder.height, encoder.width = (max(2, side // 2 * 2) for side in picture.shape[:2])
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        self._ticks = max(self._ticks + 1, round(time / _TICK))
        frame.pts, frame.time_base = self._ticks, _TICK
        self._video.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._video.mux(self._stream.encode())


@contextmanager
def recording(path: Path) -> Iterator[Recorder]:
    """What is recorded before the block fails or is interrupted is kept."""
    failure = None
    try:
        with writing_atomically(path) as file, av.open(file, "w", "mp4") as video:
            video.metadata["comment"] = _MARK
            recorder = Recorder(video)
            try:
                yield recorder
            except (DartlitError, SystemExit, BrokenPipeError) as error:
                if recorder.is_empty:
                    raise
                failure = error
            recorder.finish()
    except av.FFmpegError as error:
        raise DartlitError(f"cannot write {path}: {error.strerror}") from error
    if failure:
        raise failure


def is_our_video(path: Path) -> bool:
    try:
        with path.open("rb") as file, av.open(file, "r", "mp4") as video:
            return video.metadata.get("comment") == _MARK
    except (av.FFmpegError, OSError, ValueError):
        return False
