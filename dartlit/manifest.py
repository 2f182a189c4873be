"""Everything beside the weights that is needed to use a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dartlit.coders.grid import GridCoder
from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.selection import Selection, Sighting
from dartlit.errors import DartlitError
from dartlit.ranges import InputSize

FORMAT_VERSION = 1
METADATA_KEY = "dartlit"


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class TinyArchitecture(_Section):
    name: Literal["tiny"] = "tiny"
    width: float = Field(1.0, gt=0, le=4)
    heads: Literal[1, 2] = 1
    box_size: float = Field(0.025, gt=0, lt=1)
    edge_margin: float = Field(0.0, ge=0, lt=0.5)

    @property
    def strides(self) -> tuple[int, ...]:
        return (16, 32)[: self.heads]

    def coder(self, input_size: int) -> GridCoder:
        return GridCoder(input_size, self.strides, self.box_size, self.edge_margin)


class InputForm(_Section):
    """The net's input is (pixel value - mean) / deviation, on the image stretched to a square."""

    size: InputSize
    layout: Literal["nchw"] = "nchw"
    channels: Literal["rgb"] = "rgb"
    dtype: Literal["float32"] = "float32"
    mean: tuple[float, float, float] = (0.0, 0.0, 0.0)
    deviation: tuple[float, float, float] = (255.0, 255.0, 255.0)


class Manifest(_Section):
    format_version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    architecture: TinyArchitecture
    input: InputForm
    selection: Selection = Selection()
    board: Board = STANDARD_BOARD

    @classmethod
    def parse(cls, text: str | None, source: Path) -> Self:
        if text is None:
            raise DartlitError(f"{source} is not a dartlit model: it has no manifest")
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            faults = {".".join(map(str, fault["loc"])): fault for fault in error.errors()}
            if faults.get("format_version", {"type": ""})["type"] == "less_than_equal":
                raise DartlitError(f"{source} was written by a newer dartlit: upgrade to open it") from error
            place, fault = next(iter(faults.items()))
            raise DartlitError(f"{source} has a damaged manifest: {place} {fault['msg']}") from error

    @property
    def coder(self) -> GridCoder:
        return self.architecture.coder(self.input.size)

    def read_maps(self, maps: Sequence[Floats]) -> Sighting:
        """Decoding, NMS and selection for one image: the same in validation and in deployment."""
        return self.selection.select(self.coder.decode(maps, self.selection.least_confidence))
