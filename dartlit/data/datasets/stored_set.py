"""Sets on disk, opened: their rows, and where the images are. Among several, each is named by its folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from dartlit.data.datasets.benchmark_layout import (
    PAPERS_SPLIT,
    PREFIXES,
    benchmark_images,
    benchmark_rows,
    prefixes_in,
)
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.set_file import read_set_file
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow, Row, SetFacts, SplitName
from dartlit.domain.arrays import Pixels
from dartlit.errors import UsageError

LABELS = "labels.json"


class StoredSet(NamedTuple):
    labels: Path
    rows: list[Row]
    bad: list[BadRow]
    images: ImageFolder
    name: str = ""
    # The benchmark's folders have splits of their own, which are taken as they stand.
    fixed_split: Mapping[str, SplitName] | None = None


@dataclass(frozen=True)
class SetFolders:
    """The images of several sets."""

    folders: Mapping[str, ImageFolder]

    def file_of(self, row: Row) -> Path:
        return self.folders[row.of_set.name].file_of(row)

    def read(self, row: Row, size: int) -> Pixels:
        return self.folders[row.of_set.name].read(row, size)

    def check(self, rows: Sequence[Row]) -> tuple[list[Row], list[BadRow]]:
        checked = [
            folder.check([row for row in rows if row.of_set.name == name])
            for name, folder in self.folders.items()
        ]
        return [row for good, _ in checked for row in good], [row for _, bad in checked for row in bad]


def images_of(sets: Sequence[StoredSet]) -> ImageFolder | SetFolders:
    return SetFolders({stored.name: stored.images for stored in sets}) if sets[0].name else sets[0].images


def open_sets(
    files: Sequence[Path], images: Path | None, crop: bool | None, weights: Sequence[float] | None = None
) -> list[StoredSet]:
    """`files` are the labels of each set."""
    if images:
        raise UsageError(
            'one folder of images cannot serve several sets: state "images" in the set.json of each'
        )
    names = [Path(os.path.abspath(file)).parent.name for file in files]  # noqa: PTH100 (a link has its own name)
    if repeated := [
        str(file.parent) for file, name in zip(files, names, strict=True) if names.count(name) > 1
    ]:
        raise UsageError(
            f"a set is named by its folder, and {' and '.join(repeated)} have one name: rename one"
        )
    every_weight: Sequence[float | None] = weights or [None] * len(files)
    return [
        open_set(file, None, crop, SetFacts(name, weight=weight))
        for file, name, weight in zip(files, names, every_weight, strict=True)
    ]


def open_set(
    labels: Path, images: Path | None, crop: bool | None, facts: SetFacts | None = None
) -> StoredSet:
    """`images` and `crop` overrule the set's own file."""
    root, (rows, bad) = labels.parent, read_labels(labels)
    stated = read_set_file(root)
    folder, fixed_split = stated.image_folder(root, images, crop), None
    has_their_names = all(row.folder.rpartition("/")[2].startswith(PREFIXES) for row in rows)
    if (
        has_their_names
        and not (images or stated.images or prefixes_in(root))
        and (found := benchmark_images(root, folder.crop))
    ):
        folder, (rows, bad) = found, benchmark_rows(rows, bad, prefixes_in(found.root))
        fixed_split = PAPERS_SPLIT
    facts = (facts or SetFacts())._replace(board=stated.board)
    if facts != SetFacts():
        rows = [replace(row, folder=_in_set(facts.name, row.folder), of_set=facts) for row in rows]
        bad = [row._replace(path=row.path and _in_set(facts.name, row.path)) for row in bad]
    if fixed_split:
        present = {row.folder for row in rows}
        named = {_in_set(facts.name, name): split for name, split in fixed_split.items()}
        fixed_split = {name: split for name, split in named.items() if name in present}
    return StoredSet(labels, rows, bad, folder, facts.name, fixed_split)


def _in_set(name: str, path: str) -> str:
    return "/".join(filter(None, (name, path)))
