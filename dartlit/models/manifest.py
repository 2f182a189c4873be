"""Everything beside the weights that is needed to use a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator

from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.framing import USUAL_FRAMING, Box
from dartlit.domain.selection import Selection
from dartlit.errors import DartlitError
from dartlit.media.input_form import InputForm

FORMAT_VERSION = 1
METADATA_KEY = "dartlit"
_LEAST_FRAMING = 0.01


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format_version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    # The family's name and settings.
    architecture: dict[str, JsonValue]
    # The family's class, where it is a user's own. Only ever looked up in the code that the user names.
    code: str | None = Field(default=None, exclude_if=lambda code: code is None)
    input: InputForm
    # Raw maps, or the rows of ncnn's own detection layer.
    output: Literal["maps", "rows"] = "maps"
    selection: Selection = Selection()
    board: Board = STANDARD_BOARD
    # Where the double ring lay in the training images, so that a new photo can be cropped alike.
    framing: Box = USUAL_FRAMING
    # Whether most training images were mirror images. The net's own points are never mirrored.
    mirrored: bool = Field(default=False, exclude_if=lambda mirrored: not mirrored)
    # How the model was made, in its maker's words.
    origin: str = ""
    # The digests of the photos that it, and the model that it started from, were trained on.
    trained_on: tuple[str, ...] = Field(default=(), exclude_if=lambda digests: not digests)
    # The names of the sets that those were in, with the number of training images of each.
    sets: dict[str, int] = Field(default={}, exclude_if=lambda sets: not sets)
    # What its run measured, on each split.
    figures: dict[str, dict[str, JsonValue]] = Field(default={}, exclude_if=lambda figures: not figures)

    @field_validator("framing")
    @classmethod
    def _holds_a_board(cls, box: Box) -> Box:
        if box.size.min() < _LEAST_FRAMING or max(map(abs, box)) > 1 / _LEAST_FRAMING:
            raise ValueError(
                f"{list(box)} is no box around a board: x0, y0, x1, y1, in fractions of the input"
            )
        return box

    @classmethod
    def parse(cls, text: str | None, source: Path) -> Self:
        if text is None:
            raise DartlitError(f"{source} is not a dartlit model: it has no manifest")
        with reading_manifest(source):
            return cls.model_validate_json(text)


@contextmanager
def reading_manifest(source: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = {".".join(map(str, fault["loc"])): fault for fault in error.errors()}
        if faults.get("format_version", {"type": ""})["type"] == "less_than_equal":
            raise DartlitError(f"{source} was written by a newer dartlit: upgrade to open it") from error
        place, fault = next(iter(faults.items()))
        cause = fault["msg"].removeprefix("Value error, ")
        raise DartlitError(f"{source} has a damaged manifest: {place} {cause}") from error
