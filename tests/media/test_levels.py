import numpy as np
import pytest

from dartlit.media.levels import quantiles


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_quantiles_are_numpys(count):
    levels, shares = (
        np.random.default_rng(count).integers(256, size=count, dtype=np.uint8),
        np.linspace(0, 1, 12),
    )
    assert quantiles(levels, shares).tolist() == np.quantile(levels, shares, method="lower").tolist()
