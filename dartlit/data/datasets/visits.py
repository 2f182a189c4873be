"""Which photos belong together: those of one visit, and near-copies. A split must not part them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from dartlit.data.datasets.likeness import Thumbnail, alike_pairs
from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Groups, in_natural_order

# Two clicks on one tip lie closer, and the darts of two visits seldom do.
_SAME_DART_MM = 3.0
# Every two tips of two rows are compared.
_MOST_TIPS = 20


def find_groups(rows: Sequence[Row], thumbnails: Mapping[str, Thumbnail]) -> Groups:
    """A row that has no thumbnail is placed by its labels alone."""
    pictured = [row for row in rows if row.path in thumbnails]
    alike = alike_pairs(pictured, [thumbnails[row.path] for row in pictured]) if pictured else []
    groups = {row.path: [row.path] for row in rows}
    for first, second in chain(successive_throws(rows), alike):
        smaller, larger = sorted((groups[first.path], groups[second.path]), key=len)
        if smaller is not larger:
            larger += smaller
            groups |= dict.fromkeys(smaller, larger)
    return {path: group[0] for path, group in groups.items()}


def with_visits(rows: Sequence[Row], thumbnails: Mapping[str, Thumbnail]) -> list[Row]:
    groups = find_groups(rows, thumbnails)
    return [replace(row, visit=groups[row.path]) for row in rows]


def successive_throws(rows: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Neighbours in a folder, where every dart of one stands in the other. The camera may have moved."""
    placed = [(row, tips) for row in in_natural_order(rows) if len(tips := row.tips_mm[:_MOST_TIPS])]
    for (first, earlier), (second, later) in pairwise(placed):
        fewer, more = sorted((earlier, later), key=len)
        distances = np.linalg.norm(fewer[:, None] - more, axis=2)
        if first.folder == second.folder and distances.min(axis=1).max() < _SAME_DART_MM:
            yield first, second
