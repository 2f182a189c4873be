"""Photos and a video's frames as files that a labelling task can name, and training can open."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs
from dartlit.common.progress import with_progress
from dartlit.errors import DartlitError
from dartlit.media.encode import encode_image
from dartlit.media.files import holds_video
from dartlit.media.read import ImageError, require_file

STILLS = "stills"
# For a bare stream, whose frames have no times.
_USUAL_RATE = 25


class Still(NamedTuple):
    file: Path
    name: str


def keep(content: bytes, folder: Path, name: str, outputs: Outputs) -> Path:
    """Earlier tasks and labels may refer to a picture, so a different one never takes its name."""
    paths = (folder / (str(copy) if copy > 1 else "") / name for copy in count(1))
    path = outputs.claim_first(paths, lambda path: path.read_bytes() == content)
    write_atomically(path, content)
    return path


def _in_utf8(name: object) -> str:
    """Label Studio takes no other names."""
    return os.fsencode(str(name)).decode(errors="replace")


@dataclass(frozen=True)
class Stills:
    """Takes every Nth frame of a video, or else one a second."""

    output: Path
    outputs: Outputs
    every: int | None

    def of(self, file: Path, name: str) -> Iterator[Still]:
        if holds_video(file):
            for index, jpeg in with_progress(self._frames(file), "Frames"):
                yield self._write(jpeg, f"{name}/{index:06d}.jpg")
        elif _in_utf8(file.absolute()) != str(file.absolute()):
            require_file(file)
            yield self._write(file.read_bytes(), name)
        else:
            yield Still(file, name)

    def _write(self, content: bytes, name: str) -> Still:
        folder = self.output.absolute() / STILLS
        if _in_utf8(folder) != str(folder):
            raise DartlitError(f"Label Studio needs names in UTF-8, which {folder} is not: write elsewhere")
        path = keep(content, folder, _in_utf8(name), self.outputs)
        return Still(path, path.relative_to(folder.parent).as_posix())

    def _frames(self, video: Path) -> Iterator[tuple[int, bytes]]:
        try:
            from dartlit.media.video import frame_pixels, read_video
        except ModuleNotFoundError as error:
            raise ImageError(
                video, f"video needs the package {error.name}, which is not installed"
            ) from error

        last = None
        for index, frame in enumerate(read_video(video)):
            seconds = index / _USUAL_RATE if frame.time is None else frame.time
            period = index // self.every if self.every else math.floor(seconds)
            if period != last:
                last = period
                yield index, encode_image(frame_pixels(frame), quality=95)
