"""The images that an export is calibrated on and checked on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from dartlit.backends.backend import Backend
from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError
from dartlit.images.files import is_video
from dartlit.images.photo import Photo
from dartlit.manifest import Manifest
from dartlit.scorer.locate import locate
from dartlit.scorer.pipeline import files_of
from dartlit.synthetic.scene import draw_row, invent_rows

_RENDERED, _MOST_PHOTOS = 8, 64

Item = TypeVar("Item")


def spread(items: Sequence[Item]) -> Sequence[Item]:
    """Enough of them, from all through the list."""
    return items[:: 1 + (len(items) - 1) // _MOST_PHOTOS]


def rendered_images(manifest: Manifest) -> Iterator[Pixels]:
    for row in invent_rows("test", _RENDERED, 0, manifest.board):
        yield draw_row(row, manifest.input.size, 0, manifest.board)


def cropped_photos(source: Backend, paths: Sequence[str]) -> list[Pixels]:
    """Cropped to the board, as the scorer would show them to the net."""
    files = [file for path in paths for file in files_of(path) if not is_video(Path(file))]
    images = []
    for file in spread(files):
        photo = Photo(file, source.manifest.input.size)
        if located := locate(source, photo):
            images.append(photo.as_input(located.window))
    if not images:
        raise DartlitError(f"the model finds no board in any photo of {', '.join(paths)}")
    return images
