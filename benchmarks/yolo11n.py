"""Exports or trains Ultralytics' YOLO11n in the current folder. It is AGPL, so `peer.py` runs this apart."""

import argparse
import copy
import json
import time
from pathlib import Path
from typing import Any

import torch
import yaml
from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel

CHECKPOINTS = 15
SETTINGS = {
    "imgsz": 640,
    # A step after every batch: its default gathers 64 images, which leaves a short run too few steps.
    "batch": 4,
    "nbs": 4,
    "optimizer": "AdamW",
    "lr0": 0.002,
    "momentum": 0.9,
    "warmup_bias_lr": 0.0,
    "warmup_epochs": 1,
    # A flip would corrupt the calibration classes.
    "fliplr": 0.0,
    "mosaic": 0.0,
    "degrees": 5.0,
    "scale": 0.15,
}


def export(size: int) -> None:
    """The weights are random, which changes nothing of the net's speed."""
    model = YOLO("yolo11n.yaml")
    # Four calibration points and the dart, in place of COCO's eighty classes.
    net = DetectionModel("yolo11n.yaml", nc=5)
    net.args, net.task = model.model.args, model.model.task
    model.model = net
    model.export(format="onnx", imgsz=size, simplify=False)


def _speed_up(net: Any) -> None:
    """Channels-last and bfloat16, as dartlit has them. Ultralytics offers these on a GPU alone."""
    net.to(memory_format=torch.channels_last)
    fast = torch.cpu._is_avx512_bf16_supported()

    def loss(batch: dict[str, Any]) -> Any:
        with torch.autocast("cpu", torch.bfloat16, enabled=fast):
            raw = net.predict(batch["img"].contiguous(memory_format=torch.channels_last))
        return net.loss(batch, {**raw, "boxes": raw["boxes"].float(), "scores": raw["scores"].float()})

    net.forward = loss


def train(data: Path, minutes: float, settings: dict[str, Any]) -> None:
    """Writes detections.json. Checkpoints are judged after the run, so that this costs it no time."""
    threads, start = torch.get_num_threads(), time.monotonic()
    model, kept = YOLO("yolo11n.yaml"), list[tuple[float, Any]]()

    def begin(trainer: Any) -> None:
        torch.set_num_threads(threads)  # it picks its own number
        _speed_up(trainer.model)

    def keep(trainer: Any) -> None:
        now = (time.monotonic() - start) / 60
        if trainer.stop or now >= minutes * (len(kept) + 1) / CHECKPOINTS:
            kept.append((now, copy.deepcopy(trainer.ema.ema)))

    model.add_callback("on_train_start", begin)
    model.add_callback("on_train_epoch_end", keep)
    lean = {"val": False, "plots": False, "cache": "ram", "pretrained": False, "project": Path.cwd()}
    model.train(data=data, time=minutes / 60, device="cpu", **lean, **settings)

    checkpoints = []
    for now, net in kept:
        model.model, model.predictor = net, None
        results = model.predict(
            str(data.parent / "val/images/**/*.jpg"), imgsz=settings["imgsz"], conf=0.01, iou=0.3
        )
        rows = {
            Path(result.path).stem: torch.hstack([result.boxes.xyxyn, result.boxes.data[:, 4:]]).tolist()
            for result in results
        }
        checkpoints.append({"minutes": now, "rows": rows})
    Path("detections.json").write_text(json.dumps(checkpoints))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("export").add_argument("size", type=int)
    training = commands.add_parser("train")
    training.add_argument("data", type=Path)
    training.add_argument("minutes", type=float)
    training.add_argument("settings", nargs="?", type=yaml.safe_load, default={}, help="as {lr0: 0.001}")
    options = parser.parse_args()
    if options.command == "export":
        export(options.size)
    else:
        train(options.data, options.minutes, SETTINGS | options.settings)


if __name__ == "__main__":
    main()
