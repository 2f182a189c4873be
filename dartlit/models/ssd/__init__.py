"""`model=ssd`: a single-shot detector, which finds keypoints as boxes beside priors."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from dartlit.domain.selection import Selection
from dartlit.models.family import BackboneFamily, NcnnLayers
from dartlit.models.ssd.coder import LABELS, VARIANCES, PriorCoder

if TYPE_CHECKING:
    from torch import nn


class Ssd(BackboneFamily):
    name: str = "ssd"
    match_iou: float = Field(default=0.35, gt=0, le=1)

    def build_net(self) -> "nn.Module":
        from dartlit.models.ssd.net import SsdNet

        return SsdNet(self.width, self.backbone)

    def coder(self, input_size: int) -> PriorCoder:
        return PriorCoder(input_size, self.box_size, self.match_iou)

    def ncnn_layers(self, input_size: int, selection: Selection) -> NcnnLayers:
        corners = self.coder(input_size).prior_corners
        lines = [
            "Reshape flat_locations 1 1 out0 locations 0=-1",
            "Softmax softmax 1 1 out1 chances_by_prior 0=1 1=1",
            "Reshape flat_chances 1 1 chances_by_prior chances 0=-1",
            f"MemoryData priors 0 1 priors 0={corners.size} 1=2",
            f"DetectionOutput detect 3 1 locations chances priors rows 0={LABELS} 1={selection.nms_iou:e} "
            f"2={selection.nms_top_k} 3={selection.keep_top_k} 4={selection.least_confidence:e}",
        ]
        priors = np.array([corners, np.tile(VARIANCES, (len(corners), 1))], dtype="<f4")
        return NcnnLayers(lines, nms_per_class=True, weights=priors.tobytes())
