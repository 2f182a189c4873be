"""`model=ssd`: a single-shot detector, which finds keypoints as boxes beside priors."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from dartlit.domain.selection import Selection
from dartlit.models.family import BackboneFamily, NcnnLayers
from dartlit.models.ssd.coder import LABELS, VARIANCES, PriorCoder

if TYPE_CHECKING:
    from torch import Tensor, nn

# Before a layer's weights, it says how they are stored.
_FLOAT32_FLAG = bytes(4)


class Ssd(BackboneFamily):
    net_keys = ("width", "backbone", "background_id")

    name: str = "ssd"
    match_iou: float = Field(default=0.35, gt=0, le=1)
    # The background's column of the logits.
    background_id: int = Field(default=0, ge=0, lt=LABELS, exclude_if=lambda column: column == 0)

    def build_net(self) -> "nn.Module":
        from dartlit.models.ssd.net import SsdNet

        return SsdNet(self.width, self.backbone, self.background_id)

    def adopt(self, net: "nn.Module", weights: dict[str, "Tensor"], settings: Mapping[str, object]) -> None:
        if settings.get("background_id", 0) != self.background_id:
            raise RuntimeError("its classes are in other columns")
        super().adopt(net, weights, settings)

    def coder(self, input_size: int) -> PriorCoder:
        return PriorCoder(input_size, self.box_size, self.match_iou, self.background_id)

    def ncnn_layers(self, input_size: int, selection: Selection) -> NcnnLayers:
        coder = self.coder(input_size)
        corners, logits, lines, weights = coder.prior_corners, "out1", [], b""
        if self.background_id:
            # ncnn's layer has the background first, so a permutation matrix moves it there.
            lines = [f"InnerProduct reorder 1 1 out1 logits 0={LABELS} 1=0 2={LABELS**2}"]
            order = np.eye(LABELS, dtype="<f4")[[self.background_id, *coder.class_labels]]
            logits, weights = "logits", _FLOAT32_FLAG + order.tobytes()
        lines += [
            "Reshape flat_locations 1 1 out0 locations 0=-1",
            f"Softmax softmax 1 1 {logits} chances_by_prior 0=1 1=1",
            "Reshape flat_chances 1 1 chances_by_prior chances 0=-1",
            f"MemoryData priors 0 1 priors 0={corners.size} 1=2",
            f"DetectionOutput detect 3 1 locations chances priors rows 0={LABELS} 1={selection.nms_iou:e} "
            f"2={selection.nms_top_k} 3={selection.keep_top_k} 4={selection.least_confidence:e}",
        ]
        priors = np.array([corners, np.tile(VARIANCES, (len(corners), 1))], dtype="<f4")
        return NcnnLayers(lines, nms_per_class=True, weights=weights + priors.tobytes())
