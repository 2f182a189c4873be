"""The images that an export is calibrated on and checked on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import cv2

from dartlit.data.synthetic.scene import draw_row, invent_rows
from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.pipeline import files_of
from dartlit.inference.see import see
from dartlit.media.files import holds_video
from dartlit.media.photo import Photo
from dartlit.models.manifest import Manifest

_RENDERED, _MOST_PHOTOS = 8, 64

Item = TypeVar("Item")


def spread(items: Sequence[Item]) -> Sequence[Item]:
    """Enough of them, from all through the list."""
    return items[:: 1 + (len(items) - 1) // _MOST_PHOTOS]


def rendered_images(manifest: Manifest) -> Iterator[Pixels]:
    for row in invent_rows("test", _RENDERED, 0, manifest.board):
        yield draw_row(row, manifest.input.size, 0, manifest.board)


def with_pairs(images: Sequence[Pixels]) -> list[Pixels]:
    """Each again, with a picture before that is blurred, so that its darts are new."""
    return [*images, *(cv2.merge([image, cv2.medianBlur(image, 21)]) for image in images)]


def cropped_photos(source: Detector, paths: Sequence[str]) -> list[Pixels]:
    """Cropped to the board, as the scorer would show them to the net."""
    files = [file for path in paths for file in files_of(path) if not holds_video(Path(file))]
    images = []
    for file in spread(files):
        photo = Photo(file, source.manifest.input.size)
        if (located := see(source, photo)).ring:
            images.append(photo.as_input(located.window))
    if not images:
        raise DartlitError(f"the model finds no board in any photo of {', '.join(paths)}")
    return images
