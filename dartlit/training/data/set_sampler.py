"""Draws from several sets, each at its share."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.training.data.samples import DrawSampler

# Every round of about this many draws holds each set's share exactly.
_ROUND = 1000


def shares_of(rows: Sequence[Row]) -> dict[str, float]:
    """Without weights, half of the draws are divided equally among the sets, and half by their sizes."""
    sizes = Counter(row.of_set for row in rows)
    weights = {facts.name: facts.weight or 1 / len(sizes) + size / len(rows) for facts, size in sizes.items()}
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


class SetSampler(DrawSampler):
    """Each set is an endless stream of its own shuffles. A draw depends only on the seed and its place."""

    def __init__(
        self, rows: Sequence[Row], epoch_images: int, seed: int, rank: int = 0, ranks: int = 1
    ) -> None:
        super().__init__(len(rows), epoch_images, seed, rank, ranks)
        members, shares = defaultdict(list), shares_of(rows)
        for index, row in enumerate(rows):
            members[row.of_set.name].append(index)
        self._members = list(members.values())
        self._quotas = [max(1, round(_ROUND * shares[name])) for name in members]
        # Spread evenly, so that a short run too meets each set at its share.
        turns = sorted(
            ((turn + 0.5) / quota, number, turn)
            for number, quota in enumerate(self._quotas)
            for turn in range(quota)
        )
        self._turns = [(number, turn) for _, number, turn in turns]
        self._laps: dict[int, tuple[int, list[int]]] = {}

    def _row_at(self, place: int) -> int:
        rounds, position = divmod(place, len(self._turns))
        number, turn = self._turns[position]
        lap, position = divmod(rounds * self._quotas[number] + turn, len(self._members[number]))
        if number not in self._laps or self._laps[number][0] != lap:
            rng = np.random.default_rng([self._seed, 2, number, lap])
            self._laps[number] = lap, rng.permutation(self._members[number]).tolist()
        return self._laps[number][1][position]
