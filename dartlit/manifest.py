"""Everything beside the weights that is needed to use a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dartlit.architectures import Architecture
from dartlit.coders.coder import Coder
from dartlit.coders.second_look import RunNet, look_again
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.detections import Detections
from dartlit.domain.framing import USUAL_FRAMING, Box
from dartlit.domain.selection import Selection, Sighting
from dartlit.errors import DartlitError
from dartlit.images.input_form import InputForm

FORMAT_VERSION = 1
METADATA_KEY = "dartlit"


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format_version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    architecture: Architecture
    input: InputForm
    # Raw maps, or the rows of ncnn's own detection layer.
    output: Literal["maps", "rows"] = "maps"
    selection: Selection = Selection()
    board: Board = STANDARD_BOARD
    # Where the double ring lay in the training images, so that a new photo can be cropped alike.
    framing: Box = USUAL_FRAMING
    # How the model was made, in its maker's words.
    origin: str = ""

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
    def coder(self) -> Coder:
        return self.architecture.coder(self.input.size)

    def decode(self, maps: Sequence[Floats]) -> Detections:
        if self.output == "rows":
            return Detections.from_ncnn_rows(maps[0])
        return self.coder.decode(maps, self.selection.least_confidence)

    def read_maps(self, maps: Sequence[Floats]) -> Sighting:
        """Decoding, NMS and selection for one pass of the net."""
        return self.selection.select(self.decode(maps))

    def read_image(self, image: Pixels, maps: Sequence[Floats], run: RunNet) -> Sighting:
        """The same in validation and in deployment. `maps` are the image's, and `run` makes any more."""
        detections = self.decode(maps)
        seen = self.selection.select(detections)
        if seen.calibration is None or self.architecture.name != "point" or not self.architecture.second_look:
            return seen
        return self.selection.select(look_again(image, maps[0], detections, self.selection, run))
