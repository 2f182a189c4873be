"""The `data.*` keys that hold for every set."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from dartlit.common.ranges import InputSize


@dataclass(frozen=True)
class Loading:
    input_size: InputSize
    batch_size: PositiveInt
    epoch_images: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    cache_mb: NonNegativeInt = 0
    patches: NonNegativeInt = 0
    patch_size: InputSize = 128
    patch_zoom: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    mixed_batches: PositiveInt = 1
