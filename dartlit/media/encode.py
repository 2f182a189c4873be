"""From pixels to the bytes of a file."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from dartlit.common.outputs import head_of
from dartlit.domain.arrays import Pixels

# A JPEG's header up to its Huffman tables, and where in it the picture's size is.
_HEADER_BYTES, _SIZE_FROM, _SIZE_TO = 177, 163, 167


def encode_image(image: Pixels, image_format: str = "JPEG", quality: int = 92) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, image_format, quality=quality, subsampling=0)
    return buffer.getvalue()


def is_our_jpeg(path: Path) -> bool:
    """Whether it has the tables, the sampling and the lack of tags that `encode_image` gives by default."""
    head, ours = head_of(path, _HEADER_BYTES), encode_image(np.zeros((1, 1, 3), np.uint8))
    return head[:_SIZE_FROM] + head[_SIZE_TO:] == ours[:_SIZE_FROM] + ours[_SIZE_TO:_HEADER_BYTES]
