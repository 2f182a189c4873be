"""The one function through which a file becomes pixels."""

import io
import math
import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError
from dartlit.media.pixel_limit import MOST_PIXELS, raised_limit

_MOST_PIPED_BYTES = 4 * MOST_PIXELS
# Above this, a decoded image is reduced before anything copies it, and a strip at a time.
_LARGE_PIXELS, _STRIP_PIXELS = 50_000_000, 4_000_000
# What is left is mostly enough for the board's window too, which spares decoding the file again.
_MOST_REDUCTION = 4
# A crop may hang this share of its side over the photo's edge, and is then clipped.
_CROP_OVERHANG = 0.1
_QUARTER_TURNED = (5, 6, 7, 8)

_Crop: TypeAlias = tuple[float, float, float, float]

register_heif_opener()


class ImageError(DartlitError):
    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"cannot read {self.path}: {self.cause}"


class Decoded(NamedTuple):
    pixels: Pixels
    full_size: tuple[int, int]  # width and height of the upright image, before any reduction or crop


def require_file(path: Path) -> None:
    """Opening a named pipe would wait for ever."""
    try:
        status = path.stat()
    except OSError as error:
        raise ImageError(path, error.strerror or str(error)) from error
    except ValueError as error:
        raise ImageError(path, "no file can have that name") from error
    if stat.S_ISDIR(status.st_mode):
        readable = os.access(path, os.R_OK | os.X_OK)
        raise ImageError(path, "it is a folder, not a file" if readable else "the folder may not be read")
    if not stat.S_ISREG(status.st_mode):
        raise ImageError(path, "it is a pipe or a device, not a file")
    if not status.st_size:
        raise ImageError(path, "the file is empty")


def read_handed_pipe(path: Path) -> bytes | None:
    """What a shell pipes in as /dev/stdin or <(...). Unlike a named pipe, such a one has a writer."""
    if (path == Path("/dev/stdin") or path.parent == Path("/dev/fd")) and path.is_fifo():
        with path.open("rb") as pipe:
            return pipe.read(_MOST_PIPED_BYTES)
    return None


def read_image(file: Path | bytes, least_side: int | None = None, crop: _Crop | None = None) -> Decoded:
    """Returns the upright image, or its `crop` (y0, y1, x0, x1), from a file or its content.

    A big image may come back at reduced size, as long as both sides keep `least_side` pixels.
    """
    with _opened(file) as image:
        return _decode(image, least_side, crop)


def image_size(file: Path) -> tuple[int, int]:
    """Width and height of the upright image, from its header."""
    with _opened(file) as image:
        return (image.height, image.width) if _orientation(image) in _QUARTER_TURNED else image.size


def holds_crop(size: tuple[int, int], crop: _Crop) -> bool:
    y0, y1, x0, x1 = crop
    return max(max(-x0, x1 - size[0]) / (x1 - x0), max(-y0, y1 - size[1]) / (y1 - y0)) <= _CROP_OVERHANG


def is_stored_upright(file: Path) -> bool:
    """Whether a program that ignores EXIF sees it as we do."""
    with _opened(file) as image:
        return _orientation(image) == 1


@contextmanager
def _opened(file: Path | bytes) -> Iterator[Image.Image]:
    name = "the image's bytes" if isinstance(file, bytes) else file
    if not isinstance(file, bytes):
        require_file(file)
    try:
        with (
            raised_limit,
            io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream,
            closing(Image.open(stream)) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        raise ImageError(name, f"it has more than {MOST_PIXELS // 10**6} megapixels") from error
    except (UnidentifiedImageError, SyntaxError) as error:
        raise ImageError(name, "it is not a whole image in a known format") from error
    except (OSError, ValueError, EOFError, RuntimeError) as error:
        raise ImageError(name, getattr(error, "strerror", None) or str(error).strip()) from error


def upright_pixels(image: Image.Image) -> Pixels:
    return np.asarray(_upright_rgb(image))


def _decode(image: Image.Image, least_side: int | None, crop: _Crop | None) -> Decoded:
    width, height = image.size
    if crop is not None and (crop[1] <= crop[0] or crop[3] <= crop[2]):
        raise ValueError(f"bbox {list(crop)} is empty: its order is y0, y1, x0, x1")
    shortest = min(crop[1] - crop[0], crop[3] - crop[2]) if crop else min(image.size)
    shrink = least_side / shortest if least_side else 1
    drafted = None
    # A HEIC's draft would swap in the file's thumbnail.
    if least_side and image.format in ("JPEG", "MPO"):
        drafted = image.draft(None, (math.ceil(width * shrink), math.ceil(height * shrink)))
    image.load()
    extent: _Crop = (0, 0, *image.size)
    if drafted:
        extent = drafted[1]
    else:
        width, height = image.size
        factor = min(int(1 / shrink), _MOST_REDUCTION)
        if width * height > _LARGE_PIXELS and factor > 1:
            image, extent = _reduced(image, factor), (0, 0, width / factor, height / factor)
    if extent[2:] != image.size:
        # A reduced image is padded to whole pixels. Left in, that would shift every point.
        image = image.resize(image.size, Image.Resampling.BICUBIC, extent)
    full_size = (height, width) if _orientation(image) in _QUARTER_TURNED else (width, height)
    image = _upright_rgb(image)
    return Decoded(np.asarray(_cut(image, crop, full_size) if crop else image), full_size)


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    reduced = Image.new("RGB", (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    reduced.getexif()[ExifTags.Base.Orientation] = _orientation(image)
    reduced.info["exif"] = reduced.getexif().tobytes()
    rows = factor * math.ceil(_STRIP_PIXELS / image.width / factor)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        reduced.paste(_rgb(strip).reduce(factor), (0, top // factor))
    image.close()  # frees its pixels now
    return reduced


def _orientation(image: Image.Image) -> object:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _upright_rgb(image: Image.Image) -> Image.Image:
    return _rgb(image if _orientation(image) == 1 else ImageOps.exif_transpose(image))


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16 bits at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")


def _cut(image: Image.Image, crop: _Crop, full_size: tuple[int, int]) -> Image.Image:
    y0, y1, x0, x1 = crop
    width, height = full_size
    if not holds_crop(full_size, crop):
        raise ValueError(
            f"bbox {list(crop)} lies outside its {width}×{height} pixels. Is it cropped already?"
        )
    left, right = (min(max(x / width, 0), 1) * image.width for x in (x0, x1))
    top, bottom = (min(max(y / height, 0), 1) * image.height for y in (y0, y1))
    size = (max(1, round(right - left)), max(1, round(bottom - top)))
    return image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom))
