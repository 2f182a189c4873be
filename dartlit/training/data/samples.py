"""From rows to batches. A sample depends on the seed, the epoch and its place, and on no worker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, Sampler

from dartlit.data.labels.rows import Row
from dartlit.data.sample import Sample, Transform
from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.media.resize import stretch
from dartlit.training.data.patches import Patches

ReadSample: TypeAlias = Callable[[Row, np.random.Generator], Sample]


class Batch(NamedTuple):
    images: Tensor  # uint8 [B, S, S, 3], or 6 with the picture before. With patches, several an index
    targets: list[Tensor]  # what the coder encodes, such as one [B, 30, G, G] a head
    indices: Tensor  # [B], into the split's rows


class Draw(NamedTuple):
    row_index: int
    augmentation_seed: tuple[int, ...] = ()


class DrawSampler(Sampler[Draw]):
    """Deals one endless stream of shuffles into epochs, and each epoch among the ranks."""

    def __init__(self, rows: int, epoch_images: int, seed: int, rank: int = 0, ranks: int = 1) -> None:
        self._rows, self._seed, self._rank, self._ranks = rows, seed, rank, ranks
        self._per_rank = -(-epoch_images // ranks)
        self._epoch, self._lap, self._shuffle = 0, -1, np.empty(0, int)

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return self._per_rank

    def __iter__(self) -> Iterator[Draw]:
        length = self._per_rank * self._ranks
        for place in range(self._epoch * length + self._rank, (self._epoch + 1) * length, self._ranks):
            yield Draw(self._row_at(place), (self._seed, 1, place))

    def _row_at(self, place: int) -> int:
        lap, position = divmod(place, self._rows)
        if lap != self._lap:
            self._lap, self._shuffle = (
                lap,
                np.random.default_rng([self._seed, 0, lap]).permutation(self._rows),
            )
        return int(self._shuffle[position])


@dataclass(frozen=True, eq=False)
class Samples(Dataset[Batch | DartlitError]):
    """Reads a row, takes it through the transforms, cuts any patches from it, and encodes them."""

    rows: Sequence[Row]
    read: ReadSample
    encode: Callable[[Sample], list[Floats]]
    transforms: Sequence[Transform] = ()
    patches: Patches | None = None
    patch_transforms: Sequence[Transform] = ()
    pairs: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, draw: Draw) -> Batch | DartlitError:
        rng = np.random.default_rng([*draw.augmentation_seed, 1])
        try:
            sample = _through(self.transforms, self.read(self.rows[draw.row_index], rng), rng)
        except DartlitError as error:
            # Returned, because raising it in a worker would bury its message in a traceback.
            return error
        parts = self.patches(sample, rng) if self.patches else [sample]
        parts = [_through(self.patch_transforms, part, rng) for part in parts]
        columns = zip(*([self._pixels(part), *self.encode(part)] for part in parts), strict=True)
        images, *targets = (torch.from_numpy(np.stack(column)) for column in columns)
        return Batch(images, targets, torch.tensor([draw.row_index]))

    def _pixels(self, sample: Sample) -> Pixels:
        """A single picture stands as its own picture before, which shows the net no change."""
        before = sample.image if sample.before is None else sample.before
        return cv2.merge([sample.image, before]) if self.pairs else sample.image


def _through(transforms: Sequence[Transform], sample: Sample, rng: np.random.Generator) -> Sample:
    for transform in transforms:
        sample = transform(sample, rng)
    return sample


def stretched(sample: Sample, rng: np.random.Generator, size: int) -> Sample:
    """Back to the input size, which a step of augmentation may have changed."""
    covered = None if sample.covered is None else stretch(sample.covered, size)
    return replace(sample.with_pictures(partial(stretch, size=size)), covered=covered)


def collate(samples: list[Batch | DartlitError]) -> Batch | DartlitError:
    errors = [sample for sample in samples if isinstance(sample, DartlitError)]
    if errors:
        return errors[0]
    images, targets, indices = zip(*samples, strict=True)
    return Batch(torch.cat(images), list(map(torch.cat, zip(*targets, strict=True))), torch.cat(indices))
