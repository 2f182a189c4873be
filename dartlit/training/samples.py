"""From rows to batches. A sample depends on the seed, the epoch and its place, and on no worker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, Sampler, default_collate

from dartlit.coders.coder import Coder
from dartlit.datasets.rendered import RenderedImages
from dartlit.datasets.source import Images
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import CLASSES, Keypoints
from dartlit.errors import DartlitError
from dartlit.images.resize import stretch
from dartlit.labels.rows import Row
from dartlit.synthetic.lifelike.dart import JOINTS
from dartlit.synthetic.lifelike.scene import draw_with_joints
from dartlit.training.augmentation import Augmentation
from dartlit.training.pasting import Paster
from dartlit.training.patches import Patches
from dartlit.training.whole_dart import encode_darts

_JOINT = CLASSES


class Batch(NamedTuple):
    images: Tensor  # uint8 [B, S, S, 3]: a quarter of the bytes to move. With patches, several an index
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


class Samples(Dataset[Batch | DartlitError]):
    def __init__(
        self,
        rows: Sequence[Row],
        images: Images,
        coder: Coder,
        augmentation: Augmentation | None = None,
        cache_bytes: int = 0,
        patches: Patches | None = None,
        paster: Paster | None = None,
    ) -> None:
        self._patches, self._paster = patches, paster
        self._rows, self._images, self._coder, self._augmentation = rows, images, coder, augmentation
        # All or nothing: a cache of part of a large set costs memory and saves little.
        self._caches = len(rows) * 3 * coder.input_size**2 <= cache_bytes
        self._cache: dict[int, Pixels] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, draw: Draw) -> Batch | DartlitError:
        rng = np.random.default_rng([*draw.augmentation_seed, 1])
        try:
            image, keypoints = self._labelled_image(draw.row_index, rng)
        except DartlitError as error:
            # Returned, because raising it in a worker would bury its message in a traceback.
            return error
        if self._augmentation:
            image, keypoints = self._augmentation(image, keypoints, draw.augmentation_seed)
        pixels = np.require(stretch(image, self._coder.input_size), requirements=["C", "W"])
        targets = self._encode(keypoints)
        if self._patches:
            pixels, targets = self._patches.cut(pixels, targets, keypoints, rng)
        return Batch(
            torch.from_numpy(pixels), list(map(torch.from_numpy, targets)), torch.tensor(draw.row_index)
        )

    def _labelled_image(self, index: int, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
        image, row = self._read(index), self._rows[index]
        return self._paster(image, row, rng) if self._paster else (image, row.keypoints)

    def _encode(self, keypoints: Keypoints) -> list[Floats]:
        return self._coder.encode(keypoints)

    def _read(self, index: int) -> Pixels:
        if index in self._cache:
            return self._cache[index]
        image = self._images.read(self._rows[index], self._coder.input_size)
        if self._caches:
            self._cache[index] = image
        return image


class WholeDartSamples(Samples):
    """Lifelike scenes, with a second target. The darts' joints go through augmentation as keypoints."""

    def _labelled_image(self, index: int, rng: np.random.Generator) -> tuple[Pixels, Keypoints]:
        row, renderer = self._rows[index], cast(RenderedImages, self._images)
        image, joints = draw_with_joints(row, self._coder.input_size, renderer.seed, renderer.board)
        (xy, classes), joints = row.keypoints, joints.reshape(-1, 2)
        return image, Keypoints(np.vstack([xy, joints]), np.append(classes, np.full(len(joints), _JOINT)))

    def _encode(self, keypoints: Keypoints) -> list[Floats]:
        xy, classes = keypoints
        (points,) = self._coder.encode(Keypoints(xy[classes != _JOINT], classes[classes != _JOINT]))
        return [points, encode_darts(xy[classes == _JOINT].reshape(-1, JOINTS, 2), points.shape[-1])]


def collate(samples: list[Batch | DartlitError]) -> Batch | DartlitError:
    errors = [sample for sample in samples if isinstance(sample, DartlitError)]
    if errors:
        return errors[0]
    batch: Batch = default_collate(samples)
    if batch.images.ndim == 4:
        return batch
    # Each sample was a stack of patches.
    return Batch(
        batch.images.flatten(0, 1), [target.flatten(0, 1) for target in batch.targets], batch.indices
    )
