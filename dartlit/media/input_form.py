"""How a model wants its pixels."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat

from dartlit.common.ranges import InputSize
from dartlit.domain.arrays import Pixels


class InputForm(BaseModel):
    """A float input is (pixel - mean) / deviation, with pixels from 0 to 255, in the order of `channels`.

    An integer input q stands for the float (q - zero_point) × scale.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    size: InputSize
    layout: Literal["nchw", "nhwc"] = "nchw"
    channels: Literal["rgb", "bgr"] = "rgb"
    dtype: Literal["float32", "float16", "uint8", "int8"] = "float32"
    mean: tuple[float, float, float] = (0.0, 0.0, 0.0)
    deviation: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (255.0, 255.0, 255.0)
    scale: PositiveFloat | None = None
    zero_point: int | None = None

    def prepare(self, image: Pixels) -> NDArray[Any]:
        """One image at the input size, to a contiguous batch of one."""
        ordered = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if self.channels == "bgr" else image
        # There are only 256 values a channel, so a table does all the arithmetic.
        table = (np.arange(256)[:, None] - np.array(self.mean)) / self.deviation
        if self.scale:
            table = np.round(table / self.scale) + (self.zero_point or 0)
        table = table.astype(self.dtype)
        if self.layout == "nhwc":
            return np.asarray(cv2.LUT(ordered, table[None]))[None]
        batch = np.empty((1, 3, *image.shape[:2]), self.dtype)
        for channel, plane in enumerate(cv2.split(ordered)):
            cv2.LUT(plane, np.ascontiguousarray(table[:, channel]), batch[0, channel])
        return batch
