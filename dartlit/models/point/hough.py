"""Hough voting: from the cells of a map to votes, and from votes to points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats
from dartlit.models.coder import logit_below

_LEAST_NEARNESS = 0.15
# Votes this many cells apart are for the same point, in full and not at all.
_AGREE, _DISAGREE = 0.45, 0.9
# The summed votes at which a point's confidence is one half. A perfect map gives it about 4.
_EVEN_ODDS = 1.0


class Votes(NamedTuple):
    places: NDArray[np.complex128]  # x + iy, in cells
    weights: Floats


def cast_votes(head: Floats, channel: int, offset: slice, most: int = 256) -> Votes:
    logits = head[channel].ravel()
    voters = np.flatnonzero(logits > logit_below(_LEAST_NEARNESS))
    voters = voters[np.argsort(-logits[voters], kind="stable")[:most]]
    nearness = 1 / (1 + np.exp(-logits[voters].astype(float)))
    # From 0 at the threshold, so that a vote on it cannot jolt a point.
    weights = (nearness - _LEAST_NEARNESS).clip(1e-9) / (1 - _LEAST_NEARNESS)
    row, column = np.divmod(voters, head.shape[-1])
    across, down = head[offset, row, column]
    return Votes(column + across + 0.5 + 1j * (row + down + 0.5), weights)


def count_votes(votes: Votes, grid: int) -> tuple[Floats, Floats]:
    """The points as fractions of the image, and their confidences, the best first."""
    apart = np.abs(votes.places[:, None] - votes.places)
    support = ((_DISAGREE - apart) / (_DISAGREE - _AGREE)).clip(0, 1) * votes.weights
    totals = support.sum(axis=1)
    ranked = np.argsort(-totals, kind="stable")
    peaks = ranked[~np.tril(apart[ranked][:, ranked] < _DISAGREE, k=-1).any(axis=1)]
    points = support[peaks] @ votes.places / totals[peaks] / grid
    return np.column_stack([points.real, points.imag]), totals[peaks] / (totals[peaks] + _EVEN_ODDS)
