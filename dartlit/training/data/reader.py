"""A split's images at one size, each decoded only once where all fit in the cache."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.arrays import Pixels


class Reader:
    def __init__(self, images: Images, rows: Sequence[Row], size: int, cache_mb: int) -> None:
        self._images, self._size = images, size
        # All or nothing: a cache of part of a large set costs memory and saves little.
        rows = list(dict.fromkeys(rows))
        fits = len(rows) * 3 * size**2 <= cache_mb * 2**20
        self._places = {row: place for place, row in enumerate(rows)} if fits else {}
        # A tensor, which workers share whether they are forked or spawned.
        self._cache = torch.empty(len(self._places), size, size, 3, dtype=torch.uint8)
        self._cached: set[int] = set()

    def fill_cache(self) -> None:
        """Before workers start, or each would fill a copy."""
        for row in self._places:
            self._read(row)

    def __call__(self, row: Row, rng: np.random.Generator) -> Sample:
        sample = Sample.of(self._read(row), row.keypoints, row.folder)
        unsure = Darts.at(np.reshape(row.unsure, (-1, 2))).that_now(DartState.UNSURE)
        return replace(sample, darts=sample.darts + unsure)

    def _read(self, row: Row) -> Pixels:
        if (place := self._places.get(row)) is None:
            return self._images.read(row, self._size)
        image = self._cache[place].numpy()
        if place not in self._cached:
            image[:] = self._images.read(row, self._size)
            self._cached.add(place)
        image.flags.writeable = False
        return image
