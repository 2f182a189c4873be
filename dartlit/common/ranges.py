"""Numbers with limits, so that a constructor's signature is also the schema of its config."""

from typing import Annotated

from pydantic import Field

Chance = Annotated[float, Field(ge=0, le=1)]
Degrees = Annotated[float, Field(ge=0, le=180)]
# Of the image's side. Corners that move this far still make a convex view.
SmallShare = Annotated[float, Field(ge=0, lt=0.25)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# Past the limit, one image would take gigabytes.
InputSize = Annotated[int, Field(gt=0, le=4096, multiple_of=32)]
