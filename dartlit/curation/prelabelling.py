"""From photos and videos to Label Studio tasks that hold a model's points."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs
from dartlit.common.progress import with_progress
from dartlit.curation.stills import STILLS, Still, Stills, keep
from dartlit.data.labels.label_studio import CONFIG, make_task
from dartlit.data.labels.marks import Mark, MarkedImage
from dartlit.domain.board import CALIBRATION_NAMES
from dartlit.domain.selection import Prediction
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.locate import Sighting
from dartlit.inference.see import see
from dartlit.media.encode import encode_image
from dartlit.media.files import media_in
from dartlit.media.photo import Photo
from dartlit.media.read import ImageError, read_image

PREVIEWS = "previews"
# With the board at a quarter of this, a pixel is still under a millimetre.
_PREVIEW_SIDE = 2400


class Prelabelled(NamedTuple):
    tasks: int
    without_board: int
    errors: list[ImageError]


def prelabel(model: Detector, photos: Path, output: Path, every: int | None = None) -> Prelabelled:
    """`photos` is a folder, or one photo or video. `every` counts a video's frames."""
    files = _files_of(photos, output)
    outputs = Outputs(files.values())
    config = outputs.claim(output / "config.xml", lambda path: path.read_bytes() == CONFIG.encode())
    task_file = outputs.claim(output / "tasks.json", _is_our_tasks)
    stills = Stills(output, outputs, every)
    tasks: list[dict[str, Any]] = []
    errors = []
    for name, file in with_progress(files.items(), "Prelabelling"):
        try:
            for still in stills.of(file, name):
                tasks.append(_task(model, still, output / PREVIEWS, outputs))
        except ImageError as error:
            errors.append(error)
    tasks.sort(key=lambda task: task["predictions"][0]["score"])
    write_atomically(config, CONFIG.encode())
    write_atomically(task_file, json.dumps(tasks, indent=1).encode())
    return Prelabelled(len(tasks), sum(not task["predictions"][0]["result"] for task in tasks), errors)


def _files_of(photos: Path, output: Path) -> dict[str, Path]:
    """By their names under `photos`."""
    previews, stills = (output.resolve() / name for name in (PREVIEWS, STILLS))
    if photos.resolve().is_relative_to(previews):
        raise DartlitError(f"the previews in {previews} would overwrite the photos: name another --output")
    if photos.exists() and not photos.is_dir():
        return {photos.name: photos}
    ours = {previews} if photos.resolve().is_relative_to(stills) else {previews, stills}
    files = [file for file in media_in(photos) if ours.isdisjoint(file.resolve().parents)]
    if not files:
        raise DartlitError(f"{photos} is neither a video nor a folder that holds photos or videos")
    return {file.relative_to(photos).as_posix(): file for file in files}


def _task(model: Detector, still: Still, previews: Path, outputs: Outputs) -> dict[str, Any]:
    located = see(model, Photo(still.file, model.manifest.input.size))
    jpeg, size = preview_of(still.file)
    preview = keep(jpeg, previews, f"{still.name}.jpg", outputs).relative_to(previews)
    marks, certainty = (_marks(located.prediction), _certainty(model, located)) if located.ring else ([], 0.0)
    image = MarkedImage(still.name, still.name, [still.file.absolute()], marks, size=size)
    return make_task(image, f"{PREVIEWS}/{preview.as_posix()}", certainty)


def _marks(seen: Prediction) -> list[Mark]:
    assert seen.calibration is not None
    names = [f"cal_{name}" for name in CALIBRATION_NAMES] + ["dart"] * len(seen.tips)
    points = seen.calibration.tolist() + seen.tips.tolist()
    return [Mark(name, (x, y)) for name, (x, y) in zip(names, points, strict=True)]


def _certainty(model: Detector, located: Sighting) -> float:
    """How far from the threshold the closest call was: 0 is a toss-up."""
    if located.prediction.why_unscorable:
        return 0.01
    selection, taken = model.manifest.selection, located.prediction.confidences
    threshold = selection.dart_confidence
    # The darts that it nearly saw, and a fourth, tell how sure it is of the rest.
    lenient = replace(selection, dart_confidence=threshold / 3, max_darts=selection.max_darts + 1)
    left = lenient.select(located.detections, model.coder.overlaps).confidences[len(taken) :]
    margins = [*((taken - threshold) / (1 - threshold)).tolist(), *(1 - left / threshold).clip(0).tolist()]
    # A board with no trace of a dart may be empty, or the model blind to these darts.
    return round(0.01 + 0.99 * float(min(margins, default=0.5)), 4)


def preview_of(source: Path) -> tuple[bytes, tuple[int, int]]:
    """Upright and a JPEG, so that every browser shows what the model saw."""
    pixels = read_image(source, _PREVIEW_SIDE // 2).pixels
    shrink = min(1, _PREVIEW_SIDE / max(pixels.shape))
    width, height = (math.ceil(side * shrink) for side in pixels.shape[1::-1])
    return encode_image(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)), (width, height)


def _is_our_tasks(path: Path) -> bool:
    """An export from Label Studio has our data too, and a person's work beside it."""
    try:
        tasks = json.loads(path.read_bytes())
        return isinstance(tasks, list) and all(
            set(task) == {"data", "predictions"} and "dartlit_version" in task["data"] for task in tasks
        )
    except (ValueError, TypeError, RecursionError):
        return False
