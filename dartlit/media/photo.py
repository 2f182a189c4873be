"""Anything that can be scored, as upright pixels."""

import copy
import math
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import cv2
import numpy as np
from PIL import Image

from dartlit.domain.arrays import Pixels
from dartlit.domain.framing import WHOLE, Box
from dartlit.media.raw_frame import RawFrame
from dartlit.media.read import read_handed_pipe, read_image, upright_pixels
from dartlit.media.resize import cut_window, stretch

if TYPE_CHECKING:
    import av

_USUAL_SIZE = 720


class Photo:
    """A file is first decoded no larger than `input_size` needs, and again if a window of it needs more."""

    def __init__(self, source: object, input_size: int = _USUAL_SIZE) -> None:
        self._input_size = input_size
        self._file = _as_file(source)
        if self._file is not None:
            self.pixels, self.size = read_image(self._file, input_size)
        else:
            self.pixels = _to_pixels(source)
            self.size = self.pixels.shape[1], self.pixels.shape[0]

    def as_input(self, window: Box = WHOLE) -> Pixels:
        if window == WHOLE:
            return stretch(self.pixels, self._input_size)
        shortfall = self._input_size / (window.size * self.pixels.shape[1::-1]).min()
        if self._file and shortfall > 1 and self.pixels.shape[1] < self.size[0]:
            self.pixels = read_image(self._file, math.ceil(shortfall * min(self.pixels.shape[:2]))).pixels
        return cut_window(self.pixels, window, self._input_size)


def as_photo(source: object, input_size: int = _USUAL_SIZE) -> Photo:
    """One that is decoded already is not decoded again."""
    if not isinstance(source, Photo):
        return Photo(source, input_size)
    if source._input_size == input_size:
        return source
    photo = copy.copy(source)
    photo._input_size = input_size
    return photo


def grey_of(source: object) -> Pixels:
    """Upright brightness, on no fixed scale. Of a video frame, it costs next to nothing."""
    if _is_video_frame(source):
        from dartlit.media.video import frame_grey

        return frame_grey(source)
    return cv2.cvtColor(as_photo(source).pixels, cv2.COLOR_RGB2GRAY)


def _is_video_frame(source: object) -> "TypeGuard[av.VideoFrame]":
    return "av" in sys.modules and isinstance(source, sys.modules["av"].VideoFrame)


def _as_file(source: object) -> Path | bytes | None:
    if isinstance(source, str | os.PathLike):
        path = Path(os.fsdecode(source))
        return read_handed_pipe(path) or path
    return bytes(source) if isinstance(source, bytes | bytearray | memoryview) else None


def _to_pixels(source: object) -> Pixels:
    if isinstance(source, np.ndarray):
        if (
            source.dtype != np.uint8
            or not source.size
            or source.shape[2:] not in ((), (3,), (4,))
            or source.ndim < 2
        ):
            raise ValueError(
                f"expected an RGB array of uint8 [H, W, 3], got {source.dtype} {list(source.shape)}"
            )
        return np.ascontiguousarray(np.dstack([source] * 3) if source.ndim == 2 else source[..., :3])
    if isinstance(source, Image.Image):
        return upright_pixels(source)
    # PyAV is imported only for video, so that a device that scores photos can do without it.
    if isinstance(source, RawFrame):
        from dartlit.media.video import raw_pixels

        return raw_pixels(source)
    if _is_video_frame(source):
        from dartlit.media.video import frame_pixels

        return frame_pixels(source)
    kinds = "a path, a file's bytes, an RGB array, a PIL image or a video frame"
    raise TypeError(f"expected {kinds}, got {type(source).__name__}")
