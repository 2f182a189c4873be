"""A camera's buffer, and how to read it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dartlit.domain.arrays import Pixels

# For each plane: how many pixels across and down share a sample, and the bytes of a sample.
_PLANES = {
    "yuv420p": [(1, 1, 1), (2, 2, 1), (2, 2, 1)],
    "yuv422p": [(1, 1, 1), (2, 1, 1), (2, 1, 1)],
    "yuv444p": [(1, 1, 1)] * 3,
    "rgb24": [(1, 1, 3)],
}
# FFmpeg's numbers for the colour matrices.
MATRICES = {"bt601": 6, "bt709": 1, "bt2020": 9}


@dataclass(frozen=True)
class RawFrame:
    """One frame's planes, one after another in `data`: bytes, or anything else with a buffer.

    `strides` is the length in bytes of each plane's rows, where they are padded. `rotation` is the turn,
    in degrees anticlockwise, that makes the picture upright.
    """

    data: Any
    width: int
    height: int
    format: Literal["yuv420p", "yuv422p", "yuv444p", "rgb24"] = "yuv420p"
    strides: tuple[int, ...] | None = None
    matrix: Literal["bt601", "bt709", "bt2020"] = "bt601"
    full_range: bool = False
    rotation: int = 0

    def __post_init__(self) -> None:
        for name, known in (("format", _PLANES), ("matrix", MATRICES)):
            if getattr(self, name) not in known:
                raise ValueError(f"the {name} {getattr(self, name)!r} is not one of: {', '.join(known)}")
        if self.rotation % 90:
            raise ValueError(f"rotation must be a multiple of 90, got {self.rotation}")
        if min(self.width, self.height) < 1:
            raise ValueError(f"a frame cannot be {self.width}×{self.height}")
        self.planes()

    def planes(self) -> list[Pixels]:
        """Each plane's rows of bytes, without their padding."""
        shapes = [(-(-self.height // y), -(-self.width // x) * size) for x, y, size in _PLANES[self.format]]
        least = [length for _, length in shapes]
        strides = self.strides or least
        if len(strides) != len(least) or (np.array(strides) < least).any():
            raise ValueError(
                f"this {self.format} frame needs strides of at least {least}, got {list(strides)}"
            )
        data = np.frombuffer(self.data, np.uint8)
        ends = np.cumsum([rows * stride for (rows, _), stride in zip(shapes, strides, strict=True)])
        # More is refused too: it means padding that was not stated, which would shear the picture.
        if len(data) != ends[-1]:
            raise ValueError(
                f"a {self.width}×{self.height} {self.format} frame with strides {list(strides)} "
                f"is {ends[-1]} bytes, got {len(data)}"
            )
        parts = np.split(data, ends[:-1])
        return [
            part.reshape(rows, -1)[:, :length] for part, (rows, length) in zip(parts, shapes, strict=True)
        ]
