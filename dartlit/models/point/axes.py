"""How far each cell of a map lies from the axes of darts. Places are x + iy, in cells."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from dartlit.domain.arrays import Floats, Places


@cache
def cell_centres(grid: int) -> Places:
    along = np.arange(grid) + 0.5
    return np.asarray(along + 1j * along[:, None], np.complex64)


def as_places(xy: Floats, grid: int) -> Places:
    """From fractions of the image."""
    return (grid * (xy[..., 0] + 1j * xy[..., 1])).astype(np.complex64)


def in_sight(places: Places, grid: int, margin: float) -> NDArray[np.bool_]:
    """For each row of places, whether the box around it comes within the margin of the map."""
    xy = np.stack([places.real, places.imag])
    return np.asarray(((xy.max(axis=-1) > -margin) & (xy.min(axis=-1) < grid + margin)).all(axis=0))


def distances_to(starts: Places, ends: Places, grid: int) -> Floats:
    """From every cell to each straight piece: `[..., G, G]`."""
    from_start, spans = cell_centres(grid) - starts[..., None, None], (ends - starts)[..., None, None]
    along = (from_start * (spans.conj() / (np.abs(spans) ** 2 + 1e-9))).real.clip(0, 1)
    return np.asarray(np.abs(from_start - along * spans))


def nearness(distances: Floats, near: float, far: float) -> Floats:
    """Falls from 1 to 0 between the two distances."""
    return ((far - distances) / (far - near)).clip(0, 1)
