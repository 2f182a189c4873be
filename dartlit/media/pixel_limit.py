"""Pillow's limit on pixels refuses a phone's 200-megapixel photos, and no argument sets it for one call."""

import threading
import warnings

from PIL import Image

MOST_PIXELS = 200_000_000

# What is over our own limit gets our own error.
warnings.filterwarnings("ignore", f".* limit of {MOST_PIXELS} pixels", Image.DecompressionBombWarning)


class _RaisedLimit:
    """Holds while any thread reads an image. The last to finish gives the program its own limit back."""

    def __init__(self) -> None:
        self._lock, self._readers = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._readers:
                self._programs_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if not self._readers:
                Image.MAX_IMAGE_PIXELS = self._programs_limit


raised_limit = _RaisedLimit()
