"""A net must give what its manifest promises. Anything else would be read as a photo with no board."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.errors import DartlitError
from dartlit.inference.backends import Backend
from dartlit.models.coder import RunNet
from dartlit.models.family import Family


def checked_run(backend: Backend, family: Family, path: Path) -> RunNet:
    """Checks the shapes that the file states now, and the maps at each run."""
    manifest = backend.manifest
    coder = family.coder(manifest.input.size)

    def check_shapes(shapes: Sequence[tuple[int, ...]], pair: bool = False) -> None:
        wanted = list(coder.outputs_for(pair).values())
        if list(shapes) != wanted:
            raise DartlitError(f"{path} does not fit its manifest: its net gives {shapes}, not {wanted}")

    def run(image: Pixels) -> list[Floats]:
        maps = backend.run(image)
        if manifest.output == "maps" and image.shape[:2] == (manifest.input.size,) * 2:
            check_shapes([head.shape for head in maps], pair=image.shape[2] > 3)
        if not all(np.isfinite(head).all() for head in maps):
            raise DartlitError(f"{path} gives NaN or infinity: its weights are damaged")
        return maps

    if backend.stated_shapes:
        check_shapes(backend.stated_shapes)
    return run
