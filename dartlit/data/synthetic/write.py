"""A rendered set on disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs, never
from dartlit.common.progress import with_progress
from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Crop, Row
from dartlit.domain.arrays import Pixels
from dartlit.media.encode import encode_image


def write_set(folder: Path, rows: Sequence[Row], size: int, draw: Callable[[Row, int], Pixels]) -> Path:
    """Returns the labels file, which is written last.

    An image might be a real photo, so it is replaced only by itself, as when a run that failed is repeated.
    """

    def encoded(row: Row) -> bytes:
        return encode_image(draw(row, size), "PNG" if Path(row.name).suffix.lower() == ".png" else "JPEG")

    def is_drawn_from(row: Row, path: Path) -> bool:
        return path.read_bytes() == encoded(row)

    outputs = Outputs()
    labels = outputs.claim(folder / "labels.json", never)
    for row in rows:
        outputs.claim(folder / row.path, partial(is_drawn_from, row))
    for row in with_progress(rows, "Rendering"):
        write_atomically(folder / row.path, encoded(row))
    write_labels(labels, (replace(row, crop=Crop(0, size, 0, size)) for row in rows))
    return labels
