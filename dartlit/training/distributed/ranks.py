"""Which of a run's processes this is. torchrun and our own launcher say so in the same way."""

import os
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Self

from torch.distributed.rendezvous import rendezvous

_exchanges = count()


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    total: int = 1
    on_this_node: int = 1
    launched: bool = False

    @classmethod
    def from_environment(cls) -> Self:
        if "LOCAL_WORLD_SIZE" not in os.environ:
            return cls()
        rank, total, here = (int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"))
        return cls(rank, total, here, launched=True)

    @property
    def nodes(self) -> int:
        return self.total // self.on_this_node

    def from_rank_zero(self, text: str) -> str:
        """Every rank calls this, and gets the text that rank 0 passed. It works before DDP is set up."""
        if self.total == 1:
            return text
        key = f"dartlit/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{next(_exchanges)}"
        if self.rank == 0:
            _store().set(key, os.fsencode(text))
        return os.fsdecode(_store().get(key))


@cache
def _store() -> Any:
    return next(rendezvous("env://"))[0]
