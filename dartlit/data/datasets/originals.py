"""Whether the image of a row that has a `bbox` is the original photo, or has been cropped already."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dartlit.data.labels.rows import Crop, Row
from dartlit.domain.verify import shows_board
from dartlit.media.read import ImageError, holds_crop, image_size, read_image

# Of each batch, this many rows are decoded, at this size.
_PROBES, _PROBE_SIDE = 5, 400
# Tools round a crop's corners in different ways.
_SLACK_PX = 1.5

_Size = tuple[int, int]


def find_originals(rows: Sequence[Row], root: Path) -> dict[str, bool | None]:
    """For the path of each row whose bbox could lie in its image. None where nothing tells.

    The images of one size in one folder are a batch, and are taken to be of one kind.
    """
    batches: dict[tuple[str, _Size], list[Row]] = defaultdict(list)
    for row in rows:
        with suppress(ImageError):  # It is reported when the image is decoded.
            if (
                row.crop
                and not row.is_empty
                and _could_hold(size := image_size(root / row.path_in_set), row.crop)
            ):
                batches[row.folder, size].append(row)
    verdicts = {key: _are_originals(batch, root) for key, batch in batches.items()}
    # A batch whose boards are all hidden, or labelled in part, is what the others agree on.
    known = set(verdicts.values()) - {None}
    usual = known.pop() if len(known) == 1 else None
    return {
        row.path: usual if verdicts[key] is None else verdicts[key]
        for key, batch in batches.items()
        for row in batch
    }


def _could_hold(size: _Size, crop: Crop) -> bool:
    """An image of the bbox's own size is the crop, and may be the original too."""
    is_its_size = max(abs(crop.x1 - crop.x0 - size[0]), abs(crop.y1 - crop.y0 - size[1])) <= _SLACK_PX
    return crop.x1 > crop.x0 and crop.y1 > crop.y0 and holds_crop(size, crop) and not is_its_size


def _are_originals(batch: Sequence[Row], root: Path) -> bool | None:
    """By where the labelled board is seen: in the whole image, or in its bbox."""
    boards = [row for row in batch if None not in row.calibration]
    seen = Counter[bool]()
    for row in boards[:: 1 + len(boards) // _PROBES]:
        for is_original in (False, True):
            with suppress(ImageError):
                picture = read_image(
                    root / row.path_in_set, _PROBE_SIDE, row.crop if is_original else None
                ).pixels
                seen[is_original] += shows_board(picture, row.calibration_xy)
    return None if seen[True] == seen[False] else seen[True] > seen[False]
