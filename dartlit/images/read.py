"""The one function through which a file becomes pixels."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from dartlit.domain.arrays import Pixels
from dartlit.errors import DartlitError

# A crop may hang this share of its side over the photo's edge, and is then clipped.
_CROP_OVERHANG = 0.1


class ImageError(DartlitError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"cannot read the image {self.path}: {self.cause}"


def read_image(
    path: Path, least_side: int | None = None, crop: tuple[float, float, float, float] | None = None
) -> Pixels:
    """Returns the upright image, or its `crop` (y0, y1, x0, x1).

    A big JPEG is decoded at reduced size, as long as both sides keep `least_side` pixels.
    """
    try:
        with Image.open(path) as image:
            return _decode(image, least_side, crop)
    except UnidentifiedImageError as error:
        cause = "it is not an image in a known format" if path.stat().st_size else "the file is empty"
        raise ImageError(path, cause) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ImageError(path, getattr(error, "strerror", None) or str(error)) from error


def _decode(
    image: Image.Image, least_side: int | None, crop: tuple[float, float, float, float] | None
) -> Pixels:
    stored_width, stored_height = image.size
    if crop is not None and (crop[1] <= crop[0] or crop[3] <= crop[2]):
        raise ValueError(f"bbox {list(crop)} is empty: its order is y0, y1, x0, x1")
    reduction = 1.0
    if least_side is not None:
        shrink = least_side / (min(crop[1] - crop[0], crop[3] - crop[2]) if crop else min(image.size))
        drafted = image.draft(None, (math.ceil(stored_width * shrink), math.ceil(stored_height * shrink)))
        reduction = stored_width / drafted[1][2] if drafted else 1.0
    # A reduced JPEG is padded to whole pixels. Left in, that would shift every label.
    exact = (0.0, 0.0, stored_width / reduction, stored_height / reduction)
    image.load()
    if reduction > 1 and exact[2:] != image.size:
        image = image.resize(image.size, Image.Resampling.BICUBIC, exact)
    turned = image.getexif().get(0x0112) in (5, 6, 7, 8)
    ImageOps.exif_transpose(image, in_place=True)
    image = _to_rgb(image)
    if crop is not None:
        image = _cut(image, crop, (stored_height, stored_width) if turned else (stored_width, stored_height))
    return np.asarray(image)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16 bits at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")


def _cut(
    image: Image.Image, crop: tuple[float, float, float, float], full_size: tuple[int, int]
) -> Image.Image:
    y0, y1, x0, x1 = crop
    width, height = full_size
    if max(-x0, x1 - width) > _CROP_OVERHANG * (x1 - x0) or max(-y0, y1 - height) > _CROP_OVERHANG * (
        y1 - y0
    ):
        raise ValueError(
            f"bbox {list(crop)} lies outside its {width}×{height} pixels. Is it cropped already?"
        )
    left, right = (min(max(x / width, 0), 1) * image.width for x in (x0, x1))
    top, bottom = (min(max(y / height, 0), 1) * image.height for y in (y0, y1))
    size = (max(1, round(right - left)), max(1, round(bottom - top)))
    return image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom))
