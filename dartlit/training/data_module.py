"""The LightningDataModule: labels, augmentation and target encoding."""

import signal
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import cv2
from lightning import LightningDataModule
from pydantic import Field, NonNegativeInt, PositiveInt
from torch.utils.data import DataLoader

from dartlit.architectures import Architecture
from dartlit.coders.votes import STRIDE
from dartlit.datasets.source import Images
from dartlit.errors import DartlitError
from dartlit.labels.splits import Splits
from dartlit.ranges import InputSize
from dartlit.training.augmentation import Augmentation
from dartlit.training.hardware import keep_freed_memory, loader_workers
from dartlit.training.mixing import MixingLoader
from dartlit.training.pasting import Paster
from dartlit.training.patches import Patches
from dartlit.training.samples import Batch, Draw, DrawSampler, Samples, WholeDartSamples, collate


@dataclass(frozen=True)
class Loading:
    input_size: InputSize
    batch_size: PositiveInt
    epoch_images: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    cache_mb: NonNegativeInt = 0
    patches: NonNegativeInt = 0
    patch_size: InputSize = 128
    patch_zoom: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    mixed_batches: PositiveInt = 1

    @property
    def train_size(self) -> int:
        """The side of a training image, before patches are cut from it."""
        zoom = self.patch_zoom if self.patches else 1
        return STRIDE * round(zoom * self.input_size / STRIDE)


def _start_worker(worker: int) -> None:
    cv2.setNumThreads(0)
    # Ctrl-C reaches the whole process group, and the main process answers for all of it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class DartDataModule(LightningDataModule):
    def __init__(
        self,
        splits: Splits,
        images: Images,
        architecture: Architecture,
        augmentation: Augmentation,
        loading: Loading,
        seed: int,
        paster: Paster | None = None,
        whole_darts: bool = False,
    ) -> None:
        super().__init__()
        self.splits, self.images, self.coder = splits, images, architecture.coder(loading.input_size)
        self._train_coder = architecture.coder(loading.train_size)
        self._augmentation, self._loading, self._seed = augmentation, loading, seed
        self._paster, self._first_epoch = paster, 0
        self._train_samples = WholeDartSamples if whole_darts else Samples

    def state_dict(self) -> dict[str, Any]:
        """Checkpoints are saved as an epoch ends."""
        return {"next_epoch": self.trainer.current_epoch + 1 if self.trainer else 0}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._first_epoch = state_dict["next_epoch"]

    def train_dataloader(self) -> DataLoader[Any]:
        keep_freed_memory()
        rows = self.splits.train
        sampler = DrawSampler(
            len(rows), self._loading.epoch_images or len(rows), self._seed, *self._rank_of()
        )
        # Workers start on a resumed epoch before Lightning has restored its own count.
        sampler.set_epoch(self._first_epoch)
        patches = None
        if self._loading.patches:
            patches = Patches(self._loading.patches, min(self._loading.patch_size, self._loading.train_size))
        samples = self._train_samples(
            rows, self.images, self._train_coder, self._augmentation, self._cache_bytes, patches, self._paster
        )
        return self._loader(samples, sampler, self._loading.mixed_batches)

    def val_dataloader(self) -> DataLoader[Any]:
        rows = self.splits.val
        rank, ranks = self._rank_of()
        # Ranks need equally many batches. The module drops the repeats that this pads them with.
        draws = [Draw((start + rank) % len(rows)) for start in range(0, len(rows), ranks)]
        return self._loader(Samples(rows, self.images, self.coder, None, self._cache_bytes), draws)

    def on_before_batch_transfer(self, batch: Batch | DartlitError, dataloader_idx: int) -> Batch:
        if isinstance(batch, DartlitError):
            raise batch
        return batch

    def _rank_of(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    @property
    def _on_gpu(self) -> bool:
        return self.trainer is not None and self.trainer.strategy.root_device.type != "cpu"

    @property
    def _workers(self) -> int:
        if self._loading.workers is not None:
            return self._loading.workers
        return loader_workers(self._on_gpu, self.trainer.num_devices if self.trainer else 1)

    @property
    def _cache_bytes(self) -> int:
        return self._loading.cache_mb * 2**20 // max(1, self._workers)

    def _loader(
        self, samples: Samples, sampler: DrawSampler | list[Draw], mixed_batches: int = 1
    ) -> DataLoader[Any]:
        kind = partial(MixingLoader, mixed_batches=mixed_batches) if mixed_batches > 1 else DataLoader
        return kind(
            samples,
            self._loading.batch_size,
            sampler=sampler,
            collate_fn=collate,
            num_workers=self._workers,
            persistent_workers=self._workers > 0,
            worker_init_fn=_start_worker,
            pin_memory=self._on_gpu,
        )
