"""Quantiles of 8-bit levels, from a histogram. NumPy's own would take ten times as long."""

import numpy as np
from numpy.typing import ArrayLike

from dartlit.domain.arrays import Floats, Pixels


def quantiles(levels: Pixels, shares: ArrayLike) -> Floats:
    """As `np.quantile` with its method `lower`."""
    counts = np.bincount(levels.ravel()).cumsum()
    return np.asarray(np.searchsorted(counts, np.multiply(shares, levels.size - 1), side="right"), float)
