"""Picks the pictures of a video that are worth labelling: the board at rest, after each change."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.follow.crops import Crop, crops_of, look_alike
from dartlit.inference.follow.sources import Sources
from dartlit.inference.follow.tracker import Tracker
from dartlit.media.encode import encode_image
from dartlit.media.fingerprint import fingerprint
from dartlit.media.photo import as_photo

_BOARD_MM = 225


def save_settled_pictures(video: Path, folder: Path, model: Detector) -> Path:
    """Returns the video's own folder inside `folder`. Where that is there already, it stays as it is."""
    target = folder / f"video-{fingerprint([str(video)])}"
    if target.exists():
        return target
    unfinished = target.with_name(f".{target.name}")
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        for number, frame in _settled_frames(video, model):
            write_atomically(unfinished / f"{number:07}.jpg", encode_image(as_photo(frame).pixels))
        if not unfinished.exists():
            raise DartlitError(f"{video}: no board was found at rest in it")
        return unfinished.rename(target)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _settled_frames(video: Path, model: Detector) -> Iterator[tuple[int, object]]:
    """Also those in which the model saw no throw, which have the most to teach it."""
    sources, tracker = Sources([str(video.absolute())]), Tracker(model, 1)
    sources.check()
    first: Crop | None = None
    latest: Crop | None = None
    for step in sources:
        kinds = {event["event"] for event in tracker.feed(*step)}
        for crop in crops_of(tracker.state()):
            if latest and np.array_equal(latest.image, crop.image):
                continue
            is_known = any(other and look_alike(other, crop, (0, 0), _BOARD_MM) for other in (latest, first))
            if "throw" in kinds or not (is_known or "takeout" in kinds):
                yield step.when["frame"], step.frames[0]
            first, latest = first or crop, crop
