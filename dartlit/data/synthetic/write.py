"""A rendered set on disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs, never
from dartlit.common.progress import with_progress
from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Crop, Row
from dartlit.domain.arrays import Pixels
from dartlit.media.encode import encode_image


def write_set(folder: Path, rows: Sequence[Row], size: int, draw: Callable[[Row, int], Pixels]) -> Path:
    """Returns the labels file, which is written last. No file is overwritten: it might be a real photo."""
    labels, outputs = folder / "labels.json", Outputs()
    for path in (labels, *(folder / row.path for row in rows)):
        outputs.claim(path, never)
    for row in with_progress(rows, "Rendering"):
        path = folder / row.path
        image_format = "PNG" if path.suffix.lower() == ".png" else "JPEG"
        write_atomically(path, encode_image(draw(row, size), image_format))
    write_labels(labels, (replace(row, crop=Crop(0, size, 0, size)) for row in rows))
    return labels
