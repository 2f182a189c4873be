"""From votes that say how sure they are of their place, to tips."""

from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.models.coder import logit_below
from dartlit.models.point.precision import LOG_SHARPNESS, unit_precision

_LEAST_NEARNESS = 0.05
_MOST_VOTES, _MOST_TIPS = 600, 24
# In cells. No vote is taken to be sharper than this: a real photo is harder than the net thinks.
_LEAST_SPREAD = 0.12
# A vote is for a tip in full within so many of its own spreads, and not at all beyond the second.
_AGREE, _DISAGREE = 2.5, 5.0
_SHIFTS = 3
# Even a dart that is seen from straight behind has this many cells.
_WITNESSES = 3


class Votes(NamedTuple):
    xy: Floats  # [N, 2], in cells
    confidences: Floats
    precisions: Floats  # [N, 2, 2]


def cast_votes(logits: Floats, offsets: Floats, precisions: Floats) -> Votes:
    """From a map's channels."""
    voters = np.flatnonzero(logits > logit_below(_LEAST_NEARNESS))
    voters = voters[np.argsort(-logits.ravel()[voters], kind="stable")[:_MOST_VOTES]]
    row, column = np.divmod(voters, logits.shape[-1])
    log_sharpness, plus, cross = precisions[:, row, column].astype(float)
    xx, xy, yy = unit_precision(plus, cross)
    covariances = (
        np.stack([yy, -xy, -xy, xx], axis=1) * np.exp(-2 * log_sharpness.clip(*LOG_SHARPNESS))[:, None]
    )
    return Votes(
        np.column_stack([column, row]) + 0.5 + offsets[:, row, column].T,
        1 / (1 + np.exp(-logits[row, column].astype(float))),
        np.linalg.inv(covariances.reshape(-1, 2, 2) + _LEAST_SPREAD**2 * np.eye(2)),
    )


def gather_votes(votes: Votes) -> Votes:
    """One vote for each tip. The surest vote that is left starts a tip, and takes those that agree."""
    left = votes.confidences.copy()
    sharpness = np.linalg.det(votes.precisions) ** 0.25
    pulls = np.einsum("nij,nj->ni", votes.precisions, votes.xy)
    tips: list[tuple[Floats, float, Floats]] = []
    while len(tips) < _MOST_TIPS and (left > _LEAST_NEARNESS).any():
        first = np.argmax((left - _LEAST_NEARNESS) * left * sharpness)
        xy = votes.xy[first]
        for _ in range(_SHIFTS):
            agreement = _agreement(votes, xy)
            # From 0 at the threshold, so that a vote on it cannot jolt a tip.
            weights = (left - _LEAST_NEARNESS).clip(0) * agreement
            weights[first] += 1e-9
            precision = (weights @ votes.precisions.reshape(-1, 4)).reshape(2, 2)
            xy = np.linalg.solve(precision, weights @ pulls)
        confidence = np.sort(left * agreement)[-_WITNESSES:].sum() / _WITNESSES
        # The votes see the same pixels, so together they are no surer than one.
        tips.append((xy, confidence, precision / weights.sum()))
        left *= 1 - agreement
        left[first] = 0
    if not tips:
        return Votes(*(part[:0] for part in votes))
    return Votes(*map(np.array, zip(*tips, strict=True)))


def _agreement(votes: Votes, xy: Floats) -> Floats:
    apart = votes.xy - xy
    spreads = np.sqrt(np.einsum("ni,nij,nj->n", apart, votes.precisions, apart))
    return np.asarray(((_DISAGREE - spreads) / (_DISAGREE - _AGREE)).clip(0, 1))
