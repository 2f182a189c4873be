"""Our rows, as the sets that YOLO and COCO tools open."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np

from dartlit.common.progress import with_progress
from dartlit.data.labels.coco import coco_text
from dartlit.data.labels.rows import Point, Row, SplitName, split_named
from dartlit.data.labels.splits import VAL_FRACTION, Groups, by_people, grouped, last_block
from dartlit.data.labels.yolo import config_text, label_text
from dartlit.domain.framing import Box
from dartlit.domain.scoring import score_darts
from dartlit.errors import DartlitError
from dartlit.media.encode import encode_image
from dartlit.media.read import is_stored_upright, read_image

# COCO needs a size, also for an image that is not at hand. This is that of the benchmark's crops.
_ASSUMED_SIZE = (800, 800)

logger = logging.getLogger(__name__)


def as_coco(rows: Sequence[Row], root: Path) -> str:
    sized = [
        (row, read_image(root / row.path, 1).full_size if (root / row.path).is_file() else _ASSUMED_SIZE)
        for row in with_progress(rows, "Measuring")
    ]
    return coco_text(sized)


def write_yolo(folder: Path, rows: Sequence[Row], root: Path, groups: Groups) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DartlitError(f"{folder} is not an empty folder: a YOLO set is written only to a new one")
    splits = _splits_of(rows, groups)
    framed = [_in_frame(row) for row in rows]
    if moved := sum(inside != row for inside, row in zip(framed, rows, strict=True)):
        logger.warning("In %d rows a point outside the image was moved to its edge. No score changed", moved)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that one rename puts the whole set in its place.
    with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft, taken = Path(scratch, "set"), set[str]()
        for row in with_progress(framed, "Writing"):
            stem, split = _free_stem(row, taken), splits[row.path]
            label, image = draft / split / "labels" / f"{stem}.txt", draft / split / "images" / stem
            for file in (label, image):
                file.parent.mkdir(parents=True, exist_ok=True)
            label.write_text(label_text(row))
            if (root / row.path).is_file():
                _copy_upright(root / row.path, image)
        (draft / "data.yaml").write_text(
            config_text([s for s in ("train", "val", "test") if s in splits.values()])
        )
        if folder.exists():
            folder.rmdir()  # Windows renames nothing onto a folder
        draft.replace(folder)


def on_original(row: Row, root: Path) -> Row:
    """With points as fractions of the whole photo, where they were fractions of a bbox."""
    if not row.crop:
        return row
    size = read_image(root / row.path, 1, row.crop).full_size
    y0, y1, x0, x1 = row.crop
    crop = Box.around((np.array([[x0, y0], [x1, y1]]) / size).clip(0, 1))
    return replace(row.within(Box.around((np.array([[0], [1]]) - crop.corner) / crop.size)), crop=None)


def _splits_of(rows: Sequence[Row], groups: Groups) -> dict[str, SplitName]:
    """YOLO needs a validation set. Where no row asks for it, it is the block that training would take."""
    splits: dict[str, SplitName] = {row.path: row.split or "train" for row in rows}
    if "val" not in splits.values():
        train = [row for row in rows if splits[row.path] == "train"]
        candidates = grouped(train, groups)
        block = last_block(list(filter(by_people, candidates)) or candidates, VAL_FRACTION, len(train))
        splits.update(dict.fromkeys(block, "val"))
    return splits


def _in_frame(row: Row) -> Row:
    """YOLO has no points outside the image. Those that decide a score stay where they are all the same."""

    def clamp(point: Point) -> Point:
        return min(max(point[0], 0), 1), min(max(point[1], 0), 1)

    tips = tuple(map(clamp, row.tips))
    if row.calibration_xy is None or tips == row.tips:
        return row
    before, after = (score_darts(row.calibration_xy, points) for points in (row.tips, tips))
    return replace(row, tips=tips) if before == after else row


def _free_stem(row: Row, taken: set[str]) -> str:
    """YOLO finds a label by its image's stem, and by the last folder called images."""
    folders = PurePosixPath(row.folder).parts
    kept = [part for part in folders if part.strip("./") and part != "images" and not split_named(part)]
    stem = first = "/".join([*kept, PurePosixPath(row.name).stem.lstrip(".")])
    copies = 1
    while stem.lower() in taken:
        copies += 1
        stem = f"{first}_{copies}"
    taken.add(stem.lower())
    return stem


def _copy_upright(source: Path, stem: Path) -> None:
    """Other tools may open neither HEIC nor an EXIF rotation."""
    if source.suffix.lower() in (".jpg", ".jpeg", ".png"):
        read_image(source, 1)
        if is_stored_upright(source):
            shutil.copyfile(source, f"{stem}{source.suffix}")
            return
    Path(f"{stem}.jpg").write_bytes(encode_image(read_image(source).pixels, quality=95))
