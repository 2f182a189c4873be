"""How sure a vote is of its place: a 2×2 precision matrix, the inverse of a covariance, in 1 / cells².

A hidden point can lie anywhere along its dart, but hardly beside it. So a net gives three numbers for each
vote: the log of its sharpness, and how much sharper it is one way than the other, as a vector at twice the
angle. Any three numbers make a valid matrix.
"""

from typing import TypeVar

# NumPy's arrays or torch's tensors.
Array = TypeVar("Array")

# The least and the most log of the sharpness: from a spread of seven cells to a fiftieth of one.
LOG_SHARPNESS = (-2.0, 4.0)


def unit_precision(plus: Array, cross: Array) -> tuple[Array, Array, Array]:
    """The entries xx, xy and yy of a matrix whose determinant is 1."""
    mean = (1 + plus**2 + cross**2) ** 0.5  # type: ignore[operator]
    return mean + plus, cross, mean - plus
