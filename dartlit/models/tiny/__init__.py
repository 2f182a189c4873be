"""`model=tiny`: YOLOv4-tiny, which finds keypoints as boxes on a grid."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from dartlit.domain.detections import CLASSES
from dartlit.domain.selection import Selection
from dartlit.models.family import BackboneFamily, NcnnLayers
from dartlit.models.tiny.coder import ANCHORS, GridCoder

if TYPE_CHECKING:
    from torch import nn


class Tiny(BackboneFamily):
    patch_stride = 32
    net_keys = ("width", "backbone", "heads")

    name: str = "tiny"
    heads: Literal[1, 2] = 1
    edge_margin: float = Field(default=0.0, ge=0, lt=0.5)

    def build_net(self) -> "nn.Module":
        from dartlit.models.tiny.net import TinyYolo

        return TinyYolo(self.width, self.heads, self.backbone)

    def coder(self, input_size: int) -> GridCoder:
        return GridCoder(input_size, self.box_size, (16, 32)[: self.heads], self.edge_margin)

    def ncnn_layers(self, input_size: int, selection: Selection) -> NcnnLayers:
        heads = " ".join(f"out{index}" for index in range(self.heads))
        anchors = ",".join([f"{self.coder(input_size).anchor_cells:e}"] * 2 * ANCHORS)
        line = (
            f"YoloDetectionOutput detect {self.heads} 1 {heads} rows 0={CLASSES} 1={ANCHORS} "
            f"2={selection.least_confidence:e} 3={selection.nms_iou:e} -23304={2 * ANCHORS},{anchors}"
        )
        return NcnnLayers([line], nms_per_class=False)
