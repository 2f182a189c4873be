"""Numerals and lettering for the reader to train on, as masks: bent from wire, or set in a font."""

import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dartlit.data.synthetic.lifelike.paint import stroke
from dartlit.domain.arrays import Floats, Pixels

# A mask's height, and the share of it that a digit takes.
_ROWS, DIGIT_SHARE = 64, 0.625
_TALL = _ROWS * DIGIT_SHARE
# The ways to bend each digit from one wire, as its corners in a box 4 wide and 8 high.
_BENDS = (
    ("20 01 07 28 47 41 20", "20 00 08 48 40 20", "20 02 06 28 46 42 20", "00 07 28 47 41 20 01"),
    ("20 28", "20 28", "11 20 28", "03 30 38"),
    ("02 10 30 42 08 48", "01 20 41 43 06 08 48", "02 00 40 44 04 08 48", "11 30 42 07 08 48"),
    ("01 20 41 43 14 45 47 28 07", "00 40 13 44 47 28 07", "00 40 44 14 44 48 08", "10 40 23 45 38 08"),
    ("38 30 06 46", "20 06 46 36 34 38", "00 05 45 35 32 38", "10 05 45 35 38", "48 40 05 45"),
    ("40 00 03 33 45 47 28 07", "40 00 04 44 48 08", "40 10 03 43 46 38 08", "30 00 03 44 47 18"),
    ("30 02 07 28 47 45 23 05", "00 08 48 44 04", "20 05 07 28 47 45 24 05", "41 20 01 07 28 47 44 04"),
    ("00 40 18", "01 00 40 28", "00 40 24 28", "00 40 08"),
    ("24 02 10 30 42 06 18 38 46 24", "04 00 40 48 08 04 44", "23 11 20 31 23 05 07 28 47 45 23"),
    ("43 25 03 01 20 41 46 18", "48 40 00 04 44", "28 43 41 20 01 03 24 43", "07 28 47 41 20 01 04 44"),
)


class WireNumerals:
    """One maker's way of bending them."""

    def __init__(self, rng: np.random.Generator) -> None:
        roundness, wobble = rng.uniform(0, 0.3), rng.uniform(0, 0.3)
        self._digits = []
        for bends in _BENDS:
            corners = np.array([list(corner) for corner in rng.choice(bends).split()], dtype=float)
            self._digits.append(_rounded(corners + rng.normal(0, wobble, corners.shape), roundness))
        self._gap = rng.uniform(1.2, 3)
        self.weight = 0.04 + 0.13 * rng.random() ** 2
        # Where a digit is welded to the ring or to its neighbour.
        self._joined = rng.uniform(-0.5, 0.8)

    def mask(self, number: int, rng: np.random.Generator) -> Pixels:
        wires, left = [], 2.0
        for digit in str(number):
            wire = self._digits[int(digit)]
            wires.append(wire + np.array([left - wire[:, 0].min(), 0]))
            left = wires[-1][:, 0].max() + self._gap
        if rng.random() < self._joined:
            level = rng.choice([0, 8])
            start = wires[0][np.abs(wires[0][:, 1] - level).argmin()]
            wires.append(np.array([start, (rng.uniform(1, left), level + rng.uniform(0, 0.4) * (level - 4))]))
        unit = _TALL / 8
        mask = np.zeros((_ROWS, round((left - self._gap + 2) * unit)), np.uint8)
        for wire in wires:
            stroke(mask, (wire * unit + (0, (_ROWS - _TALL) / 2))[None], (255,), self.weight * _TALL)
        return mask


def _rounded(corners: Floats, share: float) -> Floats:
    """Chaikin's corner cutting, twice."""
    for _ in range(2):
        steps = share * np.diff(corners, axis=0)
        cuts = np.stack([corners[:-1] + steps, corners[1:] - steps], axis=1).reshape(-1, 2)
        corners = np.vstack([corners[0], cuts, corners[-1]])
    return corners


class Lettering:
    """One of the `fonts`, or Pillow's own."""

    def __init__(self, fonts: Sequence[Path], rng: np.random.Generator) -> None:
        self._font = (None, *fonts)[rng.integers(len(fonts) + 1)]
        self._gap, self._bolder = int(rng.integers(1, 9)), int(rng.choice([1, 1, 2, 3, 4]))

    def mask(self, number: int, rng: np.random.Generator) -> Pixels:
        return self._set(str(number))

    def word(self, rng: np.random.Generator) -> Pixels:
        alphabet = string.ascii_uppercase + "180456" if rng.random() < 0.6 else string.ascii_lowercase
        return self._set("".join(rng.choice(list(alphabet), rng.integers(3, 12))))

    def _set(self, text: str) -> Pixels:
        letters = [_letter(self._font, letter) for letter in text]
        gap = np.zeros((_ROWS, self._gap + self._bolder), np.uint8)
        mask = np.hstack([gap, *(part for letter in letters for part in (letter, gap))])
        return cv2.dilate(mask, np.ones((self._bolder,) * 2, np.uint8))


@cache
def _letter(path: Path | None, letter: str) -> Pixels:
    """As wide as its ink."""
    font = ImageFont.truetype(path, 100) if path else ImageFont.load_default(100)
    assert isinstance(font, ImageFont.FreeTypeFont)
    font = font.font_variant(size=100 * _TALL / -font.getbbox("8", anchor="ls")[1])
    image = Image.new("L", (2 * _ROWS, _ROWS))
    ImageDraw.Draw(image).text((_ROWS / 2, (_ROWS + _TALL) / 2), letter, 255, font, anchor="ls")
    left, _, right, _ = image.getbbox() or (0, 0, _ROWS // 4, 0)
    return np.asarray(image)[:, left:right]
