"""Where the DeepDarts benchmark's users keep its images, and how its paper splits them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.rows import BadRow, Row, SplitName

PREFIXES = ("d1_", "d2_")
PAPERS_SPLIT: dict[str, SplitName] = {
    **dict.fromkeys(
        ("d1_02_06_2020", "d1_02_16_2020", "d1_02_22_2020", "d2_02_03_2021", "d2_02_05_2021"), "val"
    ),
    **{f"d1_03_{day:02}_2020": "test" for day in (3, 19, 23, 27, 28, 30, 31)},
    **dict.fromkeys(("d2_03_03_2020", "d2_02_10_2021", "d2_02_03_2021_2"), "test"),
}
# Where images are looked for, and whether they are originals there.
_PLACES = {"800": False, "cropped_images/800": False, ".": None, "images": True}


def prefixes_in(folder: Path, prefixes: Iterable[str] = PREFIXES) -> tuple[str, ...]:
    return tuple(prefix for prefix in prefixes if any(path.is_dir() for path in folder.glob(f"{prefix}*")))


def benchmark_images(root: Path, crop: bool | None, prefixes: Sequence[str] = PREFIXES) -> ImageFolder | None:
    for place in ("images", ".") if crop else _PLACES:
        if prefixes_in(root / place, prefixes):
            return ImageFolder(root / place, crop if _PLACES[place] is None else _PLACES[place], frames=False)
    return None


def benchmark_rows(
    rows: Sequence[Row], bad: Sequence[BadRow], prefixes: tuple[str, ...]
) -> tuple[list[Row], list[BadRow]]:
    """Of the folders that start so. `convert --images` writes the way to each folder before its name."""
    rows = [replace(row, folder=row.folder.rpartition("/")[2]) for row in rows]
    ours = [row for row in bad if row.path is None or any(prefix in row.path for prefix in prefixes)]
    return [row for row in rows if row.folder.startswith(prefixes)], ours
