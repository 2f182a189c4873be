"""Cameras on the network, through PyAV."""

import re
import time
from collections.abc import Generator, Iterator
from functools import partial
from typing import TYPE_CHECKING

from dartlit.media.read import ImageError

if TYPE_CHECKING:
    import av

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "tcp", "udp", "rtp")
_TIMEOUT_SECONDS, _POLL_SECONDS, _MOST_DAMAGED_SECONDS = 5.0, 0.1, 10.0
# FFmpeg's names for a file that is one picture.
_STILL_FORMAT = re.compile(r"image2|mjpeg|\w+_pipe")
_OPTIONS = {
    # A playlist must not make FFmpeg open this machine's files.
    "protocol_whitelist": ",".join([*SCHEMES, "tls", "crypto"]),
    "analyzeduration": "1000000",
    # A percent sign in the address of a picture is no frame number.
    "pattern_type": "none",
}
# The system's usual buffer is smaller than a key frame.
_OVER_UDP = {"rtsp_transport": "udp", "buffer_size": str(2**22)}


def is_url(source: str) -> bool:
    return source.lower().startswith(tuple(f"{scheme}://" for scheme in SCHEMES))


def without_secrets(url: str) -> str:
    return re.sub(r"//.*@", "//", url).split("?")[0]


def stream_frames(url: str) -> Iterator["av.VideoFrame"]:
    """An address that gives one picture is asked again and again."""
    while (yield from _frames_of_one_request(url)):
        time.sleep(_POLL_SECONDS)


def _frames_of_one_request(url: str) -> Generator["av.VideoFrame", None, bool]:
    """Returns whether the answer was a single picture."""
    import av

    try:
        with _open(url) as stream:
            if not stream.streams.video:
                raise ImageError(without_secrets(url), "it holds no video")
            count, last_whole = 0, time.monotonic()
            for frame in _whole_frames(stream):
                if frame is not None:
                    yield frame
                    count, last_whole = count + 1, time.monotonic()
                elif time.monotonic() - last_whole > _MOST_DAMAGED_SECONDS:
                    raise ImageError(without_secrets(url), "all its frames are damaged")
            return count == 1 and bool(_STILL_FORMAT.fullmatch(stream.format.name))
    except av.FFmpegError as error:
        cause = "it does not answer" if isinstance(error, av.ExitError) else str(error.strerror)
        raise ImageError(without_secrets(url), cause) from error


def _open(url: str) -> "av.container.InputContainer":
    """RTSP over TCP loses no packet. A camera that lacks it may refuse with any error."""
    import av

    connect = partial(av.open, url, "r", timeout=_TIMEOUT_SECONDS)
    if not url.lower().startswith("rtsp"):
        return connect(options=_OPTIONS)
    try:
        return connect(options=_OPTIONS | {"rtsp_transport": "tcp"})
    except av.FFmpegError:
        if url.lower().startswith("rtsps"):  # UDP would not be encrypted.
            raise
        return connect(options=_OPTIONS | _OVER_UDP)


def _whole_frames(stream: "av.container.InputContainer") -> Iterator["av.VideoFrame | None"]:
    """None stands for a damaged frame, and for those that are built on it, up to the next key frame.

    A decoder paints over what is lost, and such a smear looks like a dart.
    """
    import av

    decoder, is_damaged = stream.streams.video[0].codec_context, False
    if decoder.name == "mjpeg":
        # This decoder flags no frame. The others would also refuse the harmless faults of many cameras.
        decoder.options = {"err_detect": "explode"}
    for packet in stream.demux(video=0):
        try:
            frames = decoder.decode(packet)
        except av.InvalidDataError:
            is_damaged = True
            yield None
            continue
        is_damaged |= packet.is_corrupt
        for frame in frames:
            is_damaged = frame.is_corrupt or packet.is_corrupt or (is_damaged and not frame.key_frame)
            yield None if is_damaged else frame
