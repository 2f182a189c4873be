"""Deals the patches of many images among as many batches.

Two images' patches would put their light into the batch norm's statistics, and their board into the gradient.
"""

import math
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
        if workers := kwargs.get("num_workers"):
            # A whole group, or the net and the workers would wait for each other in turn.
            kwargs["prefetch_factor"] = max(2, math.ceil(mixed_batches / workers))
        super().__init__(*args, **kwargs)
        self._mixed_batches = mixed_batches

    def __iter__(self) -> Iterator[Batch | DartlitError]:  # type: ignore[override]
        batches = super().__iter__()
        while group := list(islice(batches, self._mixed_batches)):
            errors = [batch for batch in group if isinstance(batch, DartlitError)]
            yield from errors or _mix(group)


def _mix(batches: Sequence[Batch]) -> Iterator[Batch]:
    """Each batch keeps its size and its indices, which then only count images."""
    columns = zip(*([batch.images, *batch.targets] for batch in batches), strict=True)
    patches = [[patch for part in column for patch in part] for column in columns]
    # The images are in random order already, so one fixed deal will do, and a resumed run repeats it.
    order = iter(np.random.default_rng(0).permutation(len(patches[0])))
    for batch in batches:
        hand = list(islice(order, len(batch.images)))
        images, *targets = (torch.stack([column[place] for place in hand]) for column in patches)
        yield Batch(images, targets, batch.indices)
