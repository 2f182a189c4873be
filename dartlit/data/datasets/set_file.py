"""`set.json`, beside a set's labels: what holds for the whole set, whoever uses it."""

from dataclasses import fields
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, field_validator

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.label_file import Stored, parse, read_json
from dartlit.domain.board import Board
from dartlit.errors import DartlitError


class SetFile(Stored):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    board: Board | None = None
    images: str | None = None  # from the file's folder
    crop: bool | None = None

    @field_validator("board", mode="before")
    @classmethod
    def _has_only_radii(cls, board: object) -> object:
        radii = [field.name for field in fields(Board)]
        if isinstance(board, dict) and board.keys() - radii:
            raise ValueError(f"a board's keys are {', '.join(radii)}")
        return board

    def image_folder(self, root: Path, images: Path | None, crop: bool | None) -> ImageFolder:
        """`images` and `crop` are the user's options, which overrule the file."""
        stated = root / (self.images or "").replace("\\", "/")
        return ImageFolder(images or stated, self.crop if crop is None else crop)


def read_set_file(folder: Path) -> SetFile:
    path = folder / "set.json"
    try:
        return parse(SetFile, read_json(path)) if path.exists() else SetFile()
    except ValueError as error:
        raise DartlitError(f"{path}: {error}") from error
