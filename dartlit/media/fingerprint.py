"""Knows a recording again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dartlit.media.files import media_in

_FINGERPRINT_BYTES = 65_536


def fingerprint(recordings: Sequence[str]) -> str:
    """The same for a recording that was moved, renamed or copied."""
    digest = hashlib.sha256()
    for path in map(Path, recordings):
        for file in media_in(path) if path.is_dir() else [path]:
            with suppress(OSError), file.open("rb") as stream:
                digest.update(stream.read(_FINGERPRINT_BYTES) + str(file.stat().st_size).encode())
    return digest.hexdigest()[:12]
