"""A folder of photos with the board and the darts drawn over them."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.domain.board import Board
from dartlit.inference.pipeline import Scored
from dartlit.media.drawing import add_caption, draw_prediction
from dartlit.media.encode import encode_image


class Overlays:
    """Never writes over an input, or over the overlay of another input with the same name."""

    def __init__(self, folder: Path, inputs: Iterable[str], board: Board) -> None:
        self._folder, self._board = folder, board
        self._inputs = {Path(file).resolve() for file in inputs}
        self._taken: set[str] = set()

    def write(self, scored: Scored) -> None:
        record, photo, prediction = scored
        if photo is None:
            return
        picture = draw_prediction(photo.pixels, prediction, self._board) if prediction else photo.pixels
        picture = add_caption(picture, f"total {record['total']}" if prediction else "no board")
        frame = f"_{record['frame']:06d}" if "frame" in record else ""
        write_atomically(self._free_path(Path(str(record["image"])).stem + frame), encode_image(picture))

    def _free_path(self, stem: str) -> Path:
        paths = (self._folder / f"{stem}.scored{f'-{copy}' * (copy > 1)}.jpg" for copy in count(1))
        # Case is folded, as some file systems fold it.
        path = next(
            p for p in paths if p.name.casefold() not in self._taken and p.resolve() not in self._inputs
        )
        self._taken.add(path.name.casefold())
        return path
