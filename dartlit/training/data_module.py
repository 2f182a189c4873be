"""The LightningDataModule: labels, augmentation and target encoding."""

import signal
from functools import partial
from typing import Any

import cv2
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import Splits
from dartlit.errors import DartlitError
from dartlit.models.task import Task
from dartlit.training.data.mixing import MixingLoader
from dartlit.training.data.pipeline import training_samples
from dartlit.training.data.reader import Reader
from dartlit.training.data.samples import Batch, Draw, DrawSampler, Samples, collate
from dartlit.training.data.set_sampler import SetSampler
from dartlit.training.distributed.hardware import keep_freed_memory, loader_workers
from dartlit.training.runs.plan import Plan


def _start_worker(worker: int) -> None:
    cv2.setNumThreads(0)
    # Ctrl-C reaches the whole process group, and the main process answers for all of it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class DartDataModule(LightningDataModule):
    """Its name is the key of its state in stored checkpoints."""

    def __init__(self, plan: Plan, splits: Splits, images: Images) -> None:
        super().__init__()
        self.splits, self.images = splits, images
        self.coder = plan.model.family.coder(plan.data.loading.input_size)
        self.task = plan.model.family.task(plan.learning.loss, images, plan.data.pasting.changes_images)
        self._plan, self._loading, self._first_epoch = plan, plan.data.loading, 0

    def state_dict(self) -> dict[str, Any]:
        """Checkpoints are saved as an epoch ends."""
        return {"next_epoch": self.trainer.current_epoch + 1 if self.trainer else 0}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._first_epoch = state_dict["next_epoch"]

    def train_dataloader(self) -> DataLoader[Any]:
        keep_freed_memory()
        plan, loading = self._plan, self._loading
        rows = [
            row for row in self.splits.train for _ in range(loading.person_weight if row.is_checked else 1)
        ]
        dealing = loading.epoch_images or len(rows), plan.seed, *self._rank_of()
        sampler = SetSampler(rows, *dealing) if rows[0].of_set.name else DrawSampler(len(rows), *dealing)
        # Workers start on a resumed epoch before Lightning has restored its own count.
        sampler.set_epoch(self._first_epoch)
        reader_at = partial(self._reader, rows)
        samples = training_samples(rows, self.images, plan.data, plan.model, self.task, reader_at)
        return self._loader(samples, sampler, loading.mixed_batches if samples.patches else 1)

    def val_dataloader(self) -> DataLoader[Any]:
        rows, size = self.splits.val, self._loading.input_size
        rank, ranks = self._rank_of()
        # Ranks need equally many batches. The module drops the repeats that this pads them with.
        draws = [Draw((start + rank) % len(rows)) for start in range(0, len(rows), ranks)]
        return self._loader(
            Samples(rows, self._reader(rows, size), partial(Task().encode, self.coder)), draws
        )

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

    def _reader(self, rows: list[Row], size: int) -> Reader:
        reader = Reader(self.images, rows, size, self._loading.cache_mb)
        if self._workers:
            reader.fill_cache()
        return reader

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
