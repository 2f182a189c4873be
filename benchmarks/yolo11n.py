"""Times the training of Ultralytics' YOLO11n, and exports it. Runs in an environment of its own: it is AGPL.

The arguments are a data.yaml and a folder, which gets timing.json and yolo11n.onnx.
"""

import json
import sys
import time
from pathlib import Path

import torch
from ultralytics import YOLO

SIZE, BATCH, WARM_UP = 800, 4, 4


def main() -> None:
    data, folder = sys.argv[1], Path(sys.argv[2])
    model, ends = YOLO("yolo11n.yaml"), []
    # It would drop to one thread.
    model.add_callback("on_train_batch_start", lambda _: torch.set_num_threads(2))
    model.add_callback("on_train_batch_end", lambda _: ends.append(time.perf_counter()))
    lean = {"mosaic": 0, "fliplr": 0, "val": False, "plots": False, "cache": "ram", "pretrained": False}
    model.train(
        data=data,
        imgsz=SIZE,
        batch=BATCH,
        epochs=1,
        fraction=0.4,
        device="cpu",
        project=folder.absolute(),
        **lean,
    )
    speed = BATCH * (len(ends) - WARM_UP - 1) / (ends[-2] - ends[WARM_UP - 1])
    Path(model.export(format="onnx", imgsz=SIZE, simplify=False)).replace(folder / "yolo11n.onnx")
    (folder / "timing.json").write_text(json.dumps({"images_a_second": speed}))


if __name__ == "__main__":
    main()
