"""Names each sector's numeral, and sums that evidence over the ways in which the board could be turned."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTORS
from dartlit.domain.orientation import Turn
from dartlit.models.numerals.strip import SECTOR_WIDTH, normalise, unroll

WEIGHTS = Path(__file__).with_name("weights.npz")
# The channels, kernel and stride of each convolution.
LAYERS = ((16, 4, 2), (32, 3, 2), (32, 3, 1), (64, 3, 2), (96, 3, 1))
# Each numeral in the order of `SECTORS`, then the mirror image of each.
CLASSES = 2 * len(SECTORS)
# The chance that a sector shows something misleading, such as a logo. It bounds what any one can say.
_MISLEADING = 0.1
# So few that BLAS takes one thread. Others would go on spinning, on the cores that the net needs next.
_ROWS_AT_ONCE = 5


class Reading(NamedTuple):
    turn: Turn
    # The log of the odds of that turn against the next likeliest.
    margin: float


def read_numerals(image: Pixels, calibration: Floats, sectors: int = len(SECTORS)) -> Reading:
    """From the first `sectors`. `calibration` is a board fitted at any turn, in fractions of the image."""
    probabilities = np.full((len(SECTORS), CLASSES), 1 / CLASSES)
    probabilities[:sectors] = name_numerals(unroll(image, calibration, sectors), packaged_weights())
    return likeliest_turn(probabilities)


def likeliest_turn(probabilities: Floats) -> Reading:
    """Of all 20 turns and their mirror images: a number ring can be moved, so the colours are no guide."""
    evidence = np.log((1 - _MISLEADING) * probabilities + _MISLEADING / CLASSES)
    count = len(SECTORS)
    sectors = np.arange(count)
    from_twenty = sectors - sectors[:, None]
    totals = evidence[sectors, np.vstack([from_twenty % count, count + -from_twenty % count])].sum(axis=1)
    best, second = np.argsort(-totals, kind="stable")[:2].tolist()
    return Reading(Turn(best % count, best >= count), float(totals[best] - totals[second]))


@cache
def packaged_weights() -> dict[str, Floats]:
    with np.load(WEIGHTS, allow_pickle=False) as file:
        return {name: array.astype(np.float32) for name, array in file.items()}


def name_numerals(strip: Pixels, weights: Mapping[str, Floats]) -> Floats:
    """`NumeralNet` in NumPy: probabilities `[sector, class]`, which are even where nothing can be read."""
    maps = normalise(strip)
    for index, (_, kernel, stride) in enumerate(LAYERS):
        padded = np.pad(maps, ((1, 1), (1, 1), (0, 0)))
        patches = sliding_window_view(padded, (kernel, kernel, maps.shape[2]))[::stride, ::stride]
        outputs = (
            patches.reshape(-1, _ROWS_AT_ONCE, len(weights[f"kernel{index}"])) @ weights[f"kernel{index}"]
        )
        maps = np.maximum(outputs + weights[f"bias{index}"], 0).reshape(*patches.shape[:2], -1)
    sectors = maps.max(axis=0).reshape(strip.shape[1] // SECTOR_WIDTH, -1, maps.shape[2]).max(axis=1)
    logits = sectors @ weights["kernel"] + weights["bias"]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
