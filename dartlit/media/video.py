"""Video files and frames, through PyAV."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange, Interpolation

from dartlit.domain.arrays import Pixels
from dartlit.media.raw_frame import MATRICES, RawFrame
from dartlit.media.read import ImageError

# swscale's fast default darkens by a level or two, and repeats chroma where it should blend it.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_LENGTH_SLACK_SECONDS = 0.5


def read_video(path: Path) -> Iterator[av.VideoFrame]:
    """Yields one frame at a time. A file that breaks off raises after its last whole frame."""
    try:
        if not path.stat().st_size:
            raise ImageError(path, "the file is empty")
        # A playlist in disguise must not make FFmpeg fetch anything.
        with av.open(
            str(path.absolute()), options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        ) as video:
            yield from _decode(video, path)
    except (av.FFmpegError, OSError) as error:
        raise ImageError(path, error.strerror or str(error)) from error


def _decode(video: InputContainer, path: Path) -> Iterator[av.VideoFrame]:
    if not video.streams.video:
        raise ImageError(path, "it holds no video")
    stream, frames, end = video.streams.video[0], 0, 0.0
    for packet in video.demux():
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            if packet.is_corrupt:
                raise ImageError(path, f"it is damaged or cut off after {frames} frames")
            for frame in stream.decode(packet):
                frames += 1
                yield frame
    # A Matroska file that is cut off just ends, and only its stated length shows it.
    stated = (video.duration or 0) / av.time_base if "matroska" in video.format.name else 0
    if not frames or end < stated - _LENGTH_SLACK_SECONDS:
        raise ImageError(path, f"it is cut off after {frames} frames")


def frame_pixels(frame: av.VideoFrame) -> Pixels:
    """Upright RGB, by the frame's own matrix, range and rotation. Untagged means BT.601, limited range."""
    full = frame.color_range == ColorRange.JPEG or frame.format.name.startswith(("yuvj", "gray"))
    pixels = frame.to_ndarray(
        format="rgb24",
        interpolation=_EXACT,
        src_color_range=ColorRange.JPEG if full else ColorRange.MPEG,
        dst_color_range=ColorRange.JPEG,
    )
    display = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if display is None:
        return pixels
    # A stored (x, y) is shown at (ax + cy, bx + dy). This covers mirrored video, which an angle cannot.
    a, b, _, c, d = np.frombuffer(display, np.int32)[:5].tolist()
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
