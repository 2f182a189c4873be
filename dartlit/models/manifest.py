"""Everything beside the weights that is needed to use a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.framing import USUAL_FRAMING, Box
from dartlit.domain.selection import Selection
from dartlit.errors import DartlitError
from dartlit.media.input_form import InputForm

FORMAT_VERSION = 1
METADATA_KEY = "dartlit"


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
    # How the model was made, in its maker's words.
    origin: str = ""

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
        raise DartlitError(f"{source} has a damaged manifest: {place} {fault['msg']}") from error
