"""The `data.*` keys that hold for every set."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from dartlit.common.ranges import Chance, InputSize


@dataclass(frozen=True)
class Loading:
    input_size: InputSize
    batch_size: PositiveInt
    epoch_images: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    cache_mb: NonNegativeInt = 0
    rendered_share: Chance = 0.0
    real_pairs: Chance = 0.0
    person_weight: PositiveInt = 1
    patches: NonNegativeInt | None = None
    patch_share: Chance = 0.0
    patch_size: InputSize = 128
    patch_zoom: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    patch_scale: Annotated[float, Field(ge=1, le=3)] = 1.0
    patch_turn_p: Chance = 0.0
    patch_tips_p: Chance = 0.7
    patch_calibration_p: Chance = 0.0
    mixed_batches: PositiveInt = 1

    @property
    def patches_for_share(self) -> int:
        """As many as cover `patch_share` of an image. A small image is mostly points already."""
        across = self.input_size / self.patch_size
        return round(self.patch_share * across**2) if across >= 4 else 0
