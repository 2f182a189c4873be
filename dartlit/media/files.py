"""Which files in a folder are photos and videos."""

import logging
import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dartlit.common.natural_order import natural_key
from dartlit.media.encode import is_our_jpeg
from dartlit.media.read import ImageError, image_size

_PHOTOS = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".mpo",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".tif",
    ".tiff",
    ".bmp",
}
_VIDEOS = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".f4v"),
    *(".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".m2t", ".ogv", ".mxf", ".nut", ".dv", ".dav"),
}
_BARE_STREAMS = {".y4m", ".h264", ".264", ".h265", ".265", ".hevc", ".m1v", ".m2v", ".ivf", ".mjpeg", ".mjpg"}
_OVERLAY = re.compile(r".*\.scored(-\d+)?\.jpg", re.DOTALL)
# The folder in the output of `prelabel`.
_PREVIEWS = "previews"

logger = logging.getLogger(__name__)


class Listing(NamedTuple):
    files: list[Path]
    unreadable: dict[Path, str]  # folders, and links that lead nowhere, with the cause
    passed_over: dict[Path, str]  # with what each is


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in _PHOTOS


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEOS | _BARE_STREAMS


def holds_video(path: Path) -> bool:
    """For a file that a user names. Where its suffix does not tell, it is a video unless it is an image."""
    if is_video(path) or is_photo(path):
        return is_video(path)
    with suppress(ImageError):
        image_size(path)
        return False
    with suppress(ImageError, ModuleNotFoundError):
        from dartlit.media.video import read_video

        return next(read_video(path), None) is not None
    return False


def list_folder(folder: Path) -> Listing:
    """At any depth and through links, in natural order.

    Hidden files, such as the `._IMG.JPG` that macOS leaves, are in no part of it.
    """
    listing, seen, waiting = Listing([], {}, {}), set[Path](), deque([folder])
    top = Path(os.path.realpath(folder))
    while waiting:
        current = waiting.popleft()
        real = Path(os.path.realpath(current))
        if real in seen or real in top.parents:
            listing.passed_over[current] = "links to a folder that is read already"
            continue
        seen.add(real)
        try:
            with os.scandir(current) as scan:
                entries = sorted(
                    (entry for entry in scan if entry.name[0] != "."), key=lambda entry: entry.name
                )
        except OSError as error:
            listing.unreadable[current] = str(error.strerror)
            continue
        may_be_previews = _PREVIEWS in current.relative_to(folder).parts
        for entry in entries:
            path = current / entry.name
            try:
                if entry.is_symlink():
                    entry.stat()
                if entry.is_dir():
                    # Links come last, so that a folder with two names goes by its own.
                    (waiting.append if entry.is_symlink() else waiting.appendleft)(path)
                elif not entry.is_file():
                    listing.passed_over[path] = "pipes and devices"
                elif _OVERLAY.fullmatch(entry.name) or (may_be_previews and is_our_jpeg(path)):
                    listing.passed_over[path] = "overlays and previews that dartlit drew"
                else:
                    listing.files.append(path)
            except OSError as error:
                listing.unreadable[path] = str(error.strerror)
    listing.files.sort(key=_in_natural_order)
    return listing


def media_in(folder: Path) -> list[Path]:
    """Says what it passes over. What it cannot read stays in the list, so that opening it gives the error."""
    files, unreadable, passed_over = list_folder(folder)
    for cause in dict.fromkeys(passed_over.values()):
        first, *others = (path for path, kind in passed_over.items() if kind == cause)
        logger.warning("Leaving out %s: %s%s", cause, first, f" and {len(others)} more" * bool(others))
    found = [path for path in files if is_photo(path) or is_video(path)]
    # A broken link with no suffix is likely a folder on a drive that is not mounted.
    found += [
        path
        for path in unreadable
        if path != folder and (is_photo(path) or is_video(path) or not path.suffix or os.path.isdir(path))  # noqa: PTH112
    ]
    return sorted(found, key=_in_natural_order)


def why_no_media(folder: Path) -> str:
    try:
        os.scandir(folder).close()
    except OSError as error:
        return str(error.strerror)
    return "the folder holds no photo or video"


def _in_natural_order(path: Path) -> tuple[list[str | int], Path]:
    return natural_key(str(path)), path
