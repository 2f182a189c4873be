"""Validation PCS against minutes of training, beside Ultralytics' YOLO11n, as one plot. About two hours.

Finished runs are kept in --output, so that a second call carries on. Empty it after a change to the code.
"""

import argparse
import json
import os
import shutil
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from peer import ENVIRONMENT, run_yolo
from real_sets import VAL_FOLDERS, dartlit, data_overrides, root_of
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.metrics import summarise
from dartlit.domain.selection import Selection
from dartlit.models.boxes import Boxes
from dartlit.models.tiny.coder import GridCoder
from dartlit.reports.results import judge_row

SETS, YOLO, YOLO_MINUTES = ("cabinet", "toy"), "YOLO11n", 30
OURS = {
    "tiny": ["experiment=scratch"],
    "point": ["experiment=scratch_point"],
    "fine-tuning": ["experiment=finetune"],
}
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


class Checkpoint(NamedTuple):
    minutes: float
    pcs: float


def train_ours(name: str, folder: Path, overrides: list[str]) -> list[Checkpoint]:
    """The clock starts with the process, and runs through validation."""
    start = time.time()
    dartlit("train", *overrides, *data_overrides(name), f"hydra.run.dir={folder}")
    events = EventAccumulator(str(folder)).Reload().Scalars("val/pcs")
    return [Checkpoint((event.wall_time - start) / 60, event.value) for event in events]


def train_yolo(name: str, folder: Path, environment: Path) -> list[Checkpoint]:
    """With the threshold for darts that gives it the best peak on these very photos."""
    rows = [
        replace(row, split="val" if row.folder in VAL_FOLDERS[name].split(",") else "train")
        for row in read_labels(root_of(name) / "labels.json")[0]
    ]
    labels, data = folder / "labels.json", folder.absolute() / "data"
    write_labels(labels, rows)
    dartlit("convert", labels, "--images", root_of(name), "--to", "yolo", "--output", data)
    run_yolo(environment, folder, "train", data / "data.yaml", YOLO_MINUTES)
    checkpoints = json.loads((folder / "detections.json").read_bytes())
    val = [row for row in rows if row.split == "val"]
    curves = [
        [Checkpoint(own["minutes"], _pcs_of(own["rows"], val, threshold)) for own in checkpoints]
        for threshold in _THRESHOLDS
    ]
    return max(curves, key=best_pcs)


def _pcs_of(boxes: Mapping[str, Any], rows: list[Row], threshold: float) -> float:
    selection, outcomes = Selection(threshold, calibration_confidence=0.01), []
    for row in rows:
        found = np.reshape(boxes[Path(row.name).stem], (-1, 6))
        detections = Boxes.of(found[:, :4], found[:, 4], found[:, 5].astype(int))
        seen = selection.select(detections, GridCoder(640).overlaps)
        outcomes.append(judge_row(seen, row, STANDARD_BOARD).outcome)
    return summarise(outcomes)["pcs"]


def best_pcs(curve: list[Checkpoint]) -> float:
    return max(own.pcs for own in curve)


def curve_of(name: str, contender: str, output: Path, environment: Path) -> list[Checkpoint]:
    folder = output / f"{name}_{contender}"
    if not (kept := folder / "curve.json").exists():
        # A resumed run's clock would be wrong.
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        ours = OURS.get(contender)
        curve = train_ours(name, folder, ours) if ours else train_yolo(name, folder, environment)
        kept.write_text(json.dumps(curve))
    return [Checkpoint(*own) for own in json.loads(kept.read_bytes())]


def plot(curves: Mapping[str, Mapping[str, list[Checkpoint]]], path: Path) -> None:
    figure = Figure((9, 3.6), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, (name, contenders) in zip(panels, curves.items(), strict=True):
        for contender, curve in contenders.items():
            axes.plot(*zip(*curve, strict=True), ".-", label=contender)
        axes.set(title=name, xlabel="Minutes of training", xlim=(0, None), ylim=(0, 100))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Validation PCS")
    panels[-1].legend(loc="lower right")
    figure.savefig(path)


def show(name: str, contenders: Mapping[str, list[Checkpoint]]) -> None:
    goal = best_pcs(contenders[YOLO]) if YOLO in contenders else np.inf
    for contender, curve in contenders.items():
        reached = next((f"{own.minutes:.1f}" for own in curve if own.pcs > goal - 1e-3), "never")
        figures = " | ".join(f"{own:.1f}" for own in (*curve[-1], best_pcs(curve)))
        print(f"| `{name}` | {contender} | {figures} | {reached} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--contenders", nargs="+", choices=[YOLO, *OURS], default=[YOLO, *OURS])
    parser.add_argument("--threads", default="1", help="for every contender")
    parser.add_argument("--output", type=Path, default=Path("runs/time_to_accuracy"))
    parser.add_argument("--environment", type=Path, default=ENVIRONMENT)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = options.threads
    curves = {
        name: {own: curve_of(name, own, options.output, options.environment) for own in options.contenders}
        for name in options.sets
    }
    print("| Set | | Minutes | Last PCS | Best PCS | Minutes to YOLO11n's best |\n" + "| --- " * 6 + "|")
    for name, contenders in curves.items():
        show(name, contenders)
    plot(curves, options.output / "time_to_accuracy.png")


if __name__ == "__main__":
    main()
