"""A folder of photos with the board and the darts drawn over them."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs
from dartlit.inference.pipeline import Scored
from dartlit.media.drawing import add_caption, draw_prediction
from dartlit.media.encode import encode_image, is_our_jpeg


class Overlays:
    """A name that is taken, as by the overlay of another input with the same name, gets a number."""

    def __init__(self, folder: Path, inputs: Iterable[str]) -> None:
        self._folder, self._outputs = folder, Outputs(inputs)

    def write(self, scored: Scored) -> None:
        record, photo, prediction = scored
        if photo is None:
            return
        caption = {"ok": f"total {record['total']}", "no_board": "no board", "error": "no score"}
        picture = photo.pixels
        if prediction and record["status"] == "ok":
            picture = draw_prediction(picture, prediction)
        picture = add_caption(picture, caption[record["status"]])
        frame = f"_{record['frame']:06d}" if "frame" in record else ""
        write_atomically(self._free_path(Path(str(record["image"])).stem + frame), encode_image(picture))

    def _free_path(self, stem: str) -> Path:
        paths = (self._folder / f"{stem}.scored{f'-{copy}' * (copy > 1)}.jpg" for copy in count(1))
        return self._outputs.claim_first(paths, is_our_jpeg)
