"""Video files and frames, through PyAV."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from dartlit.domain.arrays import Pixels
from dartlit.media.raw_frame import MATRICES, RawFrame
from dartlit.media.read import ImageError, require_file

# swscale's fast default darkens by a level or two, and repeats chroma where it should blend it.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_LENGTH_SLACK_SECONDS = 0.5
_BYTE_LUMA = {
    "gray",
    "nv12",
    "nv21",
    *(f"yuv{full}{kind}p" for full in ("", "j") for kind in (420, 422, 444)),
}
# FFmpeg's numbers. swscale refuses every matrix from YCgCo on but BT.2020, and the reserved 3.
_YCGCO, _CONVERTED = 8, (0, 1, 2, 4, 5, 6, 7, 9)

logger = logging.getLogger(__name__)


def read_video(path: Path) -> Iterator[av.VideoFrame]:
    """Yields one frame at a time, and goes on after damage. A file that breaks off raises at its end."""
    require_file(path)
    try:
        # A playlist in disguise must not make FFmpeg fetch anything.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as video:
            yield from _decode(video, path)
    except (av.FFmpegError, OSError) as error:
        raise ImageError(path, error.strerror or str(error)) from error


def _decode(video: InputContainer, path: Path) -> Iterator[av.VideoFrame]:
    # FFmpeg would film a text file as a terminal shows it.
    if not video.streams.video or video.format.name == "tty":
        raise ImageError(path, "it holds no video")
    stream, frames, end = video.streams.video[0], 0, 0.0
    # A damaged packet waits for a whole one after it: with none, it is the stump of a file that was cut off.
    waiting: list[av.Packet[Any]] = []
    damaged: list[int] = []
    for packet in video.demux():
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is not stream:
            continue
        if waiting and not packet.size:
            raise ImageError(path, f"it is damaged or cut off after {frames} frames")
        ready, waiting = (waiting, [packet]) if packet.is_corrupt else ([*waiting, packet], [])
        for frame in _frames_of(stream, ready):
            if frame is None or frame.is_corrupt:
                damaged.append(frames)
            if frame is not None:
                frames += 1
                yield frame
    # A Matroska file that is cut off just ends, and only its stated length shows it.
    stated = (video.duration or 0) / av.time_base if "matroska" in video.format.name else 0
    if not frames or end < stated - _LENGTH_SLACK_SECONDS:
        raise ImageError(path, f"it is {'damaged or ' * bool(damaged)}cut off after {frames} frames")
    if damaged:
        where = " to ".join(map(str, sorted({damaged[0], damaged[-1]})))
        logger.warning(
            "Warning: %s is damaged near frame %s. Frames there may be smeared or lost", path, where
        )


def _frames_of(stream: av.VideoStream, packets: "list[av.Packet[Any]]") -> Iterator[av.VideoFrame | None]:
    """None marks damage."""
    for packet in packets:
        if packet.is_corrupt:
            yield None
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            yield None


def _to_rgb(frame: av.VideoFrame) -> Pixels:
    full = frame.color_range == ColorRange.JPEG or frame.format.name.startswith(("yuvj", "gray"))
    stated_range = ColorRange.JPEG if full else ColorRange.MPEG
    # The other rare ones are BT.2020's relatives. Their brightness comes out right, and their colours near.
    matrix = None if frame.colorspace in _CONVERTED else Colorspace.BT2020

    def convert(form: str, to_range: ColorRange) -> Pixels:
        return frame.to_ndarray(
            format=form,
            interpolation=_EXACT,
            src_colorspace=matrix,
            dst_colorspace=matrix,
            src_color_range=stated_range,
            dst_color_range=to_range,
        )

    if frame.colorspace != _YCGCO:
        return convert("rgb24", ColorRange.JPEG)
    luma, green, orange = convert("yuv444p", stated_range) - np.array([0, 128, 128], np.int16)[:, None, None]
    rgb = np.dstack([luma - green + orange, luma + green, luma - green - orange])
    return np.asarray((rgb if full else ((rgb - 16) * (255 / 219)).round()).clip(0, 255), np.uint8)


def frame_pixels(frame: av.VideoFrame) -> Pixels:
    """Upright RGB, by the frame's own matrix, range and rotation. Untagged means BT.601, limited range."""
    try:
        pixels = _to_rgb(frame)
    except av.FFmpegError as error:
        raise ImageError("a frame", f"FFmpeg cannot turn {frame.format.name} into RGB") from error
    return _upright(pixels, frame)


def frame_grey(frame: av.VideoFrame) -> Pixels:
    """The frame's own luma, where that is a plane of bytes."""
    if frame.format.name not in _BYTE_LUMA:
        return cv2.cvtColor(frame_pixels(frame), cv2.COLOR_RGB2GRAY)
    plane = frame.planes[0]
    return _upright(np.asarray(plane).reshape(-1, plane.line_size)[: frame.height, : frame.width], frame)


def _upright(pixels: Pixels, frame: av.VideoFrame) -> Pixels:
    display = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if display is None:
        return pixels
    # A stored (x, y) is shown at (ax + cy, bx + dy). This covers mirrored video, which an angle cannot.
    a, b, _, c, d = np.frombuffer(bytes(display), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


def raw_pixels(raw: RawFrame) -> Pixels:
    frame = av.VideoFrame(raw.width, raw.height, raw.format)
    for plane, rows in zip(frame.planes, raw.planes(), strict=True):
        padded = np.asarray(plane).reshape(len(rows), plane.line_size)
        padded[:, : rows.shape[1]] = rows
    frame.colorspace = MATRICES[raw.matrix]
    frame.color_range = ColorRange.JPEG if raw.full_range else ColorRange.MPEG
    return np.ascontiguousarray(np.rot90(frame_pixels(frame), raw.rotation // 90))
