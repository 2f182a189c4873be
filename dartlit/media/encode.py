"""From pixels to the bytes of a file."""

import io

from PIL import Image

from dartlit.domain.arrays import Pixels


def encode_image(image: Pixels, image_format: str = "JPEG", quality: int = 92) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, image_format, quality=quality, subsampling=0)
    return buffer.getvalue()
