"""Exports Ultralytics' YOLO11n to the current folder. Runs in an environment of its own: it is AGPL.

The argument is the input size. The weights are random, which changes nothing of the net's speed.
"""

import sys

from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel

if __name__ == "__main__":
    model = YOLO("yolo11n.yaml")
    # Four calibration points and the dart, in place of COCO's eighty classes.
    net = DetectionModel("yolo11n.yaml", nc=5)
    net.args, net.task = model.model.args, model.model.task
    model.model = net
    model.export(format="onnx", imgsz=int(sys.argv[1]), simplify=False)
