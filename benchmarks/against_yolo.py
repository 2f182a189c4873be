"""Training and scoring speed beside Ultralytics' YOLO11n, on two threads. The first run installs that."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import cv2
import onnxruntime
from real_sets import VAL_FOLDERS, dartlit, finetune, root_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dartlit import Scorer
from dartlit.media.files import media_in

SET, THREADS, YOLO_SIZE = "cabinet", 2, 800


def _yolo_python(environment: Path) -> Path:
    python = Path(sysconfig.get_path("scripts", "venv", {"base": str(environment)}), "python")
    if not (environment / ".installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        # Without its dependencies at first, which would bring an OpenCV that needs a display.
        needs = (
            "torch torchvision onnx onnxscript opencv-python-headless matplotlib pillow polars psutil pyyaml"
        )
        for packages in (["--no-deps", "ultralytics"], [*needs.split(), "requests", "scipy"]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (environment / ".installed").touch()
    return python


def _time_yolo_training(python: Path, scratch: Path) -> float:
    dartlit("convert", root_of(SET) / "labels.json", "--to", "yolo", "--output", scratch / "set")
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(scratch)}
    command = [python, Path(__file__).with_name("yolo11n.py"), scratch / "set" / "data.yaml", scratch]
    subprocess.run(command, check=True, env=os.environ | offline, stdout=sys.stderr)
    return float(json.loads((scratch / "timing.json").read_bytes())["images_a_second"])


def _time_our_training(run: Path) -> float:
    finetune(SET, run, "data.epoch_images=400", "trainer.max_epochs=2")
    return float(EventAccumulator(str(run)).Reload().Scalars("train/images_per_second")[-1].value)


def _yolo_scorer(path: Path) -> Callable[[Path], object]:
    """From the file to raw outputs. Its decoding and NMS are left out, which is in its favour."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options)

    def score(photo: Path) -> object:
        image = cv2.imread(str(photo))
        assert image is not None
        return session.run(
            None, {"images": cv2.dnn.blobFromImage(image, 1 / 255, (YOLO_SIZE,) * 2, swapRB=True)}
        )

    return score


def _photos_a_second(scorers: list[Callable[[Path], object]]) -> list[float]:
    """Means, since some photos take a second pass. They take turns, so that a busy moment slows both."""
    seconds: list[list[float]] = [[] for _ in scorers]
    for photo in 3 * media_in(root_of(SET) / VAL_FOLDERS[SET]):
        for score, own in zip(scorers, seconds, strict=True):
            start = time.perf_counter()
            score(photo)
            own.append(time.perf_counter() - start)
    return [1 / mean(own[1:]) for own in seconds]


def show_speed(model: Path, environment: Path) -> None:
    python = _yolo_python(environment.absolute())
    os.environ["OMP_NUM_THREADS"] = str(THREADS)
    cv2.setNumThreads(THREADS)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        training = [_time_our_training(scratch / "run"), _time_yolo_training(python, scratch)]
        dartlit("export", model, "--output", scratch / "ours.onnx")
        ours = Scorer.load(scratch / "ours.onnx", THREADS)
        scoring = _photos_a_second([ours.score, _yolo_scorer(scratch / "yolo11n.onnx")])
    print("| | dartlit | YOLO11n | Ratio |\n| --- | --- | --- | --- |")
    for title, (own, theirs) in {"Training images": training, "Photos scored": scoring}.items():
        print(f"| {title} a second | {own:.1f} | {theirs:.1f} | {own / theirs:.1f}× |")
