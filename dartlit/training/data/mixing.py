"""Deals the patches of many images among as many batches.

Two images' patches would put their light into the batch norm's statistics, and their board into the gradient.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

from dartlit.errors import DartlitError
from dartlit.training.data.samples import Batch


class MixingLoader(DataLoader[Any]):
    def __init__(self, *args: Any, mixed_batches: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._mixed_batches = mixed_batches

    def __iter__(self) -> Iterator[Batch | DartlitError]:  # type: ignore[override]
        batches = super().__iter__()
        while group := list(islice(batches, self._mixed_batches)):
            errors = [batch for batch in group if isinstance(batch, DartlitError)]
            yield from errors or _mix(group)


def _mix(batches: Sequence[Batch]) -> Iterator[Batch]:
    """Each batch keeps its size and its indices, which then only count images."""
    images = torch.cat([batch.images for batch in batches])
    targets = [torch.cat(parts) for parts in zip(*(batch.targets for batch in batches), strict=True)]
    # The images are in random order already, so one fixed deal will do, and a resumed run repeats it.
    order = torch.from_numpy(np.random.default_rng(0).permutation(len(images)))
    for batch, hand in zip(batches, order.split([len(batch.images) for batch in batches]), strict=True):
        yield Batch(images[hand], [target[hand] for target in targets], batch.indices)
