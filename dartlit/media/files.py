"""Which files in a folder are photos and videos."""

from pathlib import Path

from dartlit.common.natural_order import natural_key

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
_VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".ts", ".3gp", ".wmv"}
_BARE_STREAMS = {".y4m", ".h264", ".h265", ".mjpeg"}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEOS | _BARE_STREAMS


def media_in(folder: Path) -> list[Path]:
    """At any depth, in natural order. Hidden files, such as the `._IMG.JPG` that macOS leaves, are not."""
    found = [
        path
        for path in folder.rglob("*")
        if (path.suffix.lower() in _PHOTOS or is_video(path))
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    ]
    return sorted(found, key=lambda path: (natural_key(str(path)), path))
