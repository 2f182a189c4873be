"""How a model wants its pixels."""

from typing import Any, Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from dartlit.common.ranges import InputSize
from dartlit.domain.arrays import Floats, Pixels


def split_pair(image: Pixels) -> list[Pixels]:
    """The picture, and the one before where there are six channels."""
    if image.shape[2] == 3:
        return [image]
    planes = cv2.split(image)
    return [cv2.merge(planes[:3]), cv2.merge(planes[3:])]


class InputForm(BaseModel):
    """A float input is (pixel - mean) / deviation, with pixels from 0 to 255, in the order of `channels`.

    An integer input q stands for the float (q - zero_point) × scale. Floats are rounded to the nearest q,
    ties to even, and saturate, as in ONNX's QuantizeLinear.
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
    # Whether three more channels may follow: an earlier picture. The maps of the new darts then follow too.
    before: bool = Field(default=False, exclude_if=lambda before: not before)

    @model_validator(mode="after")
    def _integers_are_quantised(self) -> Self:
        if self.dtype.startswith("float"):
            if (self.scale, self.zero_point) != (None, None):
                raise ValueError(f"a {self.dtype} input has no scale or zero point")
            return self
        limits = np.iinfo(self.dtype)
        if self.scale is None or not limits.min <= (self.zero_point or 0) <= limits.max:
            raise ValueError(
                f"{self.dtype} needs a scale, and a zero point from {limits.min} to {limits.max}"
            )
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, 3, self.size, self.size) if self.layout == "nchw" else (1, self.size, self.size, 3)

    def _table(self) -> NDArray[Any]:
        """`[256, 3]`. There are only 256 values a channel, so a table does all the arithmetic."""
        table = (np.arange(256)[:, None] - np.array(self.mean)) / self.deviation
        if self.scale:
            limits = np.iinfo(self.dtype)
            table = (np.round(table / self.scale) + (self.zero_point or 0)).clip(limits.min, limits.max)
        return np.asarray(table, self.dtype)

    def restored_levels(self) -> Floats:
        """`[256, 3]`, in RGB order: the pixel that each pixel stands for once it is quantised."""
        if not self.scale:
            return np.arange(256.0)[:, None].repeat(3, axis=1)
        floats = (self._table().astype(float) - (self.zero_point or 0)) * self.scale
        return np.asarray(floats * self.deviation + self.mean)[:, :: -1 if self.channels == "bgr" else 1]

    def prepare(self, image: Pixels) -> NDArray[Any]:
        """One image at the input size, to a contiguous batch of one."""
        ordered = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if self.channels == "bgr" else image
        table = self._table()
        if self.layout == "nhwc":
            return np.asarray(cv2.LUT(ordered, table[None]))[None]
        batch = np.empty((1, 3, *image.shape[:2]), self.dtype)
        for channel, plane in enumerate(cv2.split(ordered)):
            cv2.LUT(plane, np.ascontiguousarray(table[:, channel]), batch[0, channel])
        return batch
