"""The photos that a teacher looks at."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from dartlit.curation.settled_pictures import save_settled_pictures
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.media.files import holds_video, media_in, why_no_media

# Photos are taken in runs of this many, which keeps them in sequence.
_RUN = 40

logger = logging.getLogger(__name__)


def photos_in(folder: Path, for_stills: Path, model: Detector) -> list[Path]:
    """With the settled pictures of its videos. Each folder's are together, in natural order."""
    if not folder.is_dir():
        raise DartlitError(f"there is no folder {folder}")
    if not (files := media_in(folder)):
        raise DartlitError(f"{folder}: {why_no_media(folder)}")
    videos = list(filter(holds_video, files))
    photos = dict.fromkeys(file for file in files if file not in videos)
    for video in videos:
        logger.info("Looking through %s for the board at rest", video)
        try:
            photos |= dict.fromkeys(media_in(save_settled_pictures(video, for_stills, model)))
        except DartlitError as error:
            logger.warning("Leaving out %s", error)
    return sorted(photos, key=lambda file: file.parent)


def some_of(files: Sequence[Path], known: Collection[Path], most: int | None) -> list[Path]:
    """First the runs that a person has labelled in part, and then others, spread evenly up to the last."""
    size = min(_RUN, most or _RUN)
    runs = [files[max(0, end - size) : end] for end in range(len(files), 0, -size)]
    runs = [run for run in runs if any(file not in known for file in run)]
    if most and len(runs) > most // size:
        mixed = [number for number, run in enumerate(runs) if any(file in known for file in run)]
        spread = np.linspace(0, len(runs) - 1, most // size, dtype=int).tolist()
        runs = [runs[number] for number in sorted(list(dict.fromkeys(mixed + spread))[: most // size])]
        looked_at = sum(map(len, runs))
        logger.info("The teacher looks at %d of %d photos: see data.most_photos", looked_at, len(files))
    return [file for run in reversed(runs) for file in run]
