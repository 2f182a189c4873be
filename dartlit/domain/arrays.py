"""Names for the arrays that pass between layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# RGB, uint8, HWC. Typed loosely because OpenCV's stubs drop the dtype.
Pixels: TypeAlias = NDArray[Any]
Places: TypeAlias = NDArray[np.complexfloating[Any, Any]]  # x + iy
