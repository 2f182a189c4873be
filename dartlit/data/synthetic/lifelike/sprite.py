"""A cut-out that can be laid over an image."""

from typing import NamedTuple

import cv2

from dartlit.domain.arrays import Pixels


class Sprite(NamedTuple):
    rgba: Pixels  # colours are multiplied by alpha already
    left: int
    top: int

    @property
    def alpha(self) -> Pixels:
        return cv2.extractChannel(self.rgba, 3)


def lay_over(image: Pixels, sprite: Sprite) -> None:
    """What falls outside the image is left out."""
    left, top = max(sprite.left, 0), max(sprite.top, 0)
    rgba = sprite.rgba[top - sprite.top :, left - sprite.left :]
    under = image[top : top + rgba.shape[0], left : left + rgba.shape[1]]
    if under.size:
        rgba = rgba[: under.shape[0], : under.shape[1]]
        through = cv2.cvtColor(255 - rgba[..., 3], cv2.COLOR_GRAY2RGB)
        under[:] = cv2.add(
            cv2.multiply(under, through, scale=1 / 255), cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB)
        )
