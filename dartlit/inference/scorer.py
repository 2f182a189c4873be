"""`dartlit.Scorer`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Self

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board, board_named
from dartlit.inference.detector import Detector
from dartlit.inference.pipeline import name_of, score_image, score_path
from dartlit.inference.record import Record, error_record
from dartlit.media.photo import Photo
from dartlit.media.read import ImageError
from dartlit.models.registry import families_in
from dartlit.models.starter import STARTER


class Scorer:
    """Scores photos with one model.

    An image is a path, the bytes of a photo's file, an RGB array, a PIL image or a video frame.
    """

    def __init__(self, model: Detector) -> None:
        self._model = model

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] = STARTER,
        threads: int | None = None,
        *,
        code: str | os.PathLike[str] | None = None,
        device: str | None = None,
        twenty: float | None = None,
        board: Board | str | None = None,
    ) -> Self:
        """Opens a `.safetensors`, `.onnx` or `.param` model, or the starter.

        `code` is the .py file or the module that defines the model's family, where that is your own.
        `device` is cpu, cuda, cuda:N or mps. The default is a CUDA GPU where there is one.
        `twenty` is the direction of the 20 from the bull, in degrees clockwise from up in the picture.
        `board` is `regulation`, `soft` or a `Board`. The default measures the rings in the picture.
        """
        model = Detector.load(Path(path), threads, families_in([code] if code else []), device)
        return cls(
            model.with_twenty(twenty).with_board(board_named(board) if isinstance(board, str) else board)
        )

    def score(self, image: object, before: object = None) -> Record:
        """`before` is an earlier image from the same camera, whose darts are left out.

        A file that cannot be read gives a record with the status `error`.
        """
        try:
            earlier = None if before is None else Photo(before, self._model.manifest.input.size)
        except ImageError as error:
            return error_record(name_of(image), f"the picture before: {error}")
        return score_image(self._model, image, earlier).record

    def score_all(self, path: str | os.PathLike[str]) -> Iterator[Record]:
        """A record for each photo and frame of a file or a folder, one at a time."""
        return (scored.record for scored in score_path(self._model, os.fspath(path)))

    def detect(self, images: Iterable[object], rows: Literal["paddle", "ncnn"] = "paddle") -> Floats:
        """The boxes that NMS keeps in cropped images, in fractions of each.

        ncnn's rows are `[class + 1, confidence, x0, y0, x1, y1]`. Paddle's start with the image's index.
        """
        if rows not in ("paddle", "ncnn"):
            raise ValueError(f"rows must be 'paddle' or 'ncnn', got {rows!r}")
        model, found = self._model, [np.empty((0, 7))]
        for index, image in enumerate(images):
            maps = model.run(Photo(image, model.manifest.input.size).as_input())
            kept = model.manifest.selection.keep(model.decode(maps), model.coder.overlaps)
            columns = [np.full(len(kept), index), kept.classes + 1, kept.confidences]
            found.append(np.column_stack([*columns, model.coder.corners(kept)]))
        return np.vstack(found) if rows == "paddle" else np.vstack(found)[:, 1:].copy()
