"""From rows to batches. A sample depends on the seed, the epoch and its place, and on no worker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, Sampler, default_collate

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats
from dartlit.domain.detections import Keypoints
from dartlit.errors import DartlitError
from dartlit.media.resize import stretch
from dartlit.models.task import ReadSample
from dartlit.training.data.augmentation import Augmentation
from dartlit.training.data.drift import with_before
from dartlit.training.data.patches import Patches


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
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return self._per_rank

    def __iter__(self) -> Iterator[Draw]:
        length = self._per_rank * self._ranks
        shuffles = {}
        for place in range(self._epoch * length + self._rank, (self._epoch + 1) * length, self._ranks):
            lap, position = divmod(place, self._rows)
            if lap not in shuffles:
                shuffles[lap] = np.random.default_rng([self._seed, 0, lap]).permutation(self._rows)
            yield Draw(int(shuffles[lap][position]), (self._seed, 1, place))


@dataclass(frozen=True, eq=False)
class Samples(Dataset[Batch | DartlitError]):
    rows: Sequence[Row]
    size: int
    read: ReadSample
    encode: Callable[[Keypoints], list[Floats]]
    augmentation: Augmentation | None = None
    patches: Patches | None = None
    pairs: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, draw: Draw) -> Batch | DartlitError:
        rng = np.random.default_rng([*draw.augmentation_seed, 1])
        try:
            image, keypoints = self.read(self.rows[draw.row_index], self.size, rng)
        except DartlitError as error:
            # Returned, because raising it in a worker would bury its message in a traceback.
            return error
        if self.augmentation:
            image, keypoints = self.augmentation(image, keypoints, draw.augmentation_seed)
        image = stretch(image, self.size)
        pixels = np.require(with_before(image, rng) if self.pairs else image, requirements=["C", "W"])
        targets = self.encode(keypoints)
        if self.patches:
            pixels, targets = self.patches.cut(pixels, targets, keypoints, rng)
        tensors = list(map(torch.from_numpy, targets))
        return Batch(torch.from_numpy(pixels), tensors, torch.tensor(draw.row_index))


def collate(samples: list[Batch | DartlitError]) -> Batch | DartlitError:
    errors = [sample for sample in samples if isinstance(sample, DartlitError)]
    if errors:
        return errors[0]
    batch: Batch = default_collate(samples)
    if batch.images.ndim == 4:
        return batch
    # Each sample was a stack of patches.
    targets = [target.flatten(0, 1) for target in batch.targets]
    return Batch(batch.images.flatten(0, 1), targets, batch.indices)
