"""Scoring speed beside Ultralytics' YOLO11n, at one input size, in ONNX Runtime on two threads.

The first run installs Ultralytics, in an environment of its own.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import cv2
import onnxruntime
from real_sets import VAL_FOLDERS, root_of

from dartlit import Scorer
from dartlit.inference.detector import Detector
from dartlit.media.files import media_in

SET, THREADS = "cabinet", 2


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


def _export_yolo(python: Path, size: int, scratch: Path) -> Path:
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(scratch)}
    command = [str(python), str(Path(__file__).absolute().with_name("yolo11n.py")), str(size)]
    subprocess.run(command, check=True, cwd=scratch, env=os.environ | offline, stdout=sys.stderr)
    return scratch / "yolo11n.onnx"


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


def _milliseconds(scorers: Mapping[str, Callable[[Path], object]]) -> dict[str, float]:
    """Means, since some photos take a second pass. They take turns, so that a busy moment slows all."""
    seconds: dict[str, list[float]] = {name: [] for name in scorers}
    for photo in 3 * media_in(root_of(SET) / VAL_FOLDERS[SET]):
        for name, score in scorers.items():
            start = time.perf_counter()
            score(photo)
            seconds[name].append(time.perf_counter() - start)
    return {name: 1000 * mean(own[1:]) for name, own in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", nargs="?", type=Path, default="starter", help="the starter, or an ONNX export"
    )
    parser.add_argument("--environment", type=Path, default=Path("runs/ultralytics"))
    options = parser.parse_args()
    python = _yolo_python(options.environment.absolute())
    model = Detector.load(options.model, THREADS)
    size = model.manifest.input.size
    cv2.setNumThreads(THREADS)
    with TemporaryDirectory() as scratch:
        theirs = _yolo_scorer(_export_yolo(python, size, Path(scratch)), size)
    times = _milliseconds({"dartlit": Scorer(model).score, "YOLO11n": theirs})
    for name, own in times.items():
        print(f"{name} at {size} px: {own:.1f} ms a photo")
    print(f"Ratio: {times['YOLO11n'] / times['dartlit']:.2f}")


if __name__ == "__main__":
    main()
