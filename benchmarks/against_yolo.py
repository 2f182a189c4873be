"""Scoring speed beside Ultralytics' YOLO11n, at one input size, in ONNX Runtime on two threads.

The first run installs Ultralytics, in an environment of its own.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import TypeAlias

import cv2
import onnxruntime
from peer import ENVIRONMENT, run_yolo
from real_sets import VAL_FOLDERS, Line, field_root, root_of

from dartlit import Follower, Scorer
from dartlit.inference.detector import Detector
from dartlit.media.files import media_in

SET, THREADS = "cabinet", 2
# From a photo to the seconds that it took.
Timer: TypeAlias = Callable[[Path], float]


def _yolo_scorer(path: Path, size: int) -> Callable[[Path], object]:
    """From the file to raw outputs. Its decoding and NMS are left out, which is in its favour."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options)

    def score(photo: Path) -> object:
        image = cv2.imread(str(photo))
        assert image is not None
        return session.run(None, {"images": cv2.dnn.blobFromImage(image, 1 / 255, (size, size), swapRB=True)})

    return score


def _seconds(score: Callable[[Path], object], photo: Path) -> float:
    start = time.perf_counter()
    score(photo)
    return time.perf_counter() - start


def _compare(turns: Sequence[Sequence[Path]], ours: Timer, theirs: Timer) -> str:
    """Means, since some photos take longer. In turns, so that a busy minute slows both.

    A turn's first photo is left out: the other's threads may still be spinning.
    """
    seconds = [[[timer(file) for file in files][1:] for timer in (ours, theirs)] for files in turns]
    our_ms, their_ms = (1000 * mean(chain(*parts)) for parts in zip(*seconds, strict=True))
    return f"{their_ms / our_ms:.1f} times as fast: {our_ms:.1f} ms against {their_ms:.1f}"


def photos(scorer: Scorer, yolo: Timer) -> str:
    return _compare(3 * [media_in(root_of(SET) / VAL_FOLDERS[SET])], partial(_seconds, scorer.score), yolo)


def throws(scorer: Scorer, yolo: Timer) -> str:
    """The stills of real fixed cameras, with the empty board between darts."""
    rig = field_root() / "rig"
    followers = {rig / f"cam{camera}": Follower(scorer) for camera in range(3)}

    def throw(file: Path) -> float:
        feed = partial(followers[file.parent].feed, time=None)
        feed(rig / f"empty_{file.parent.name}.jpg")
        return _seconds(feed, file)

    return _compare([media_in(folder) for folder in followers], throw, yolo)


def visits(scorer: Scorer, yolo: Timer) -> str:
    """Stills in which earlier darts stand, or have just been taken out."""
    feed = partial(Follower(scorer).feed, time=None)
    stills = media_in(root_of("faceon") / VAL_FOLDERS["faceon"])
    return _compare(3 * [stills], partial(_seconds, feed), yolo)


def lines(model: Detector) -> Iterator[Line]:
    """For equal terms, `model` is the starter or an ONNX export."""
    size, scorer = model.manifest.input.size, Scorer(model)
    cv2.setNumThreads(THREADS)
    with TemporaryDirectory() as scratch:
        run_yolo(ENVIRONMENT, Path(scratch), "export", size)
        yolo = partial(_seconds, _yolo_scorer(Path(scratch, "yolo11n.onnx"), size))
    yield f"A photo, beside YOLO11n at {size} px", photos(scorer, yolo)
    yield "A followed throw of `rig`, beside YOLO11n on one frame", throws(scorer, yolo)
    yield "The same in whole visits of `faceon`", visits(scorer, yolo)
