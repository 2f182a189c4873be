"""Colours and marks that boards, flights and walls share."""

import colorsys
import string
from collections.abc import Sequence

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.sprite import Sprite, lay_over
from dartlit.domain.arrays import Floats, Pixels

SUBPIXEL_BITS = 4
FONTS = (
    cv2.FONT_HERSHEY_SIMPLEX,
    cv2.FONT_HERSHEY_DUPLEX,
    cv2.FONT_HERSHEY_TRIPLEX,
    cv2.FONT_HERSHEY_COMPLEX,
    cv2.FONT_HERSHEY_SCRIPT_SIMPLEX,
)


def fixed_point(points_px: Floats) -> Pixels:
    return np.asarray(np.rint(points_px * 2**SUBPIXEL_BITS), dtype=np.int32)


def fill(image: Pixels, corners_px: Floats, colour: Sequence[float]) -> None:
    cv2.fillPoly(image, [fixed_point(corners_px)], colour, cv2.LINE_AA, SUBPIXEL_BITS)


def stroke(image: Pixels, paths_px: Floats, colour: Sequence[float], thickness: float = 1) -> None:
    """`paths_px` is `[paths, points, 2]`."""
    width = max(1, round(thickness))
    cv2.polylines(image, list(fixed_point(paths_px)), False, colour, width, cv2.LINE_AA, SUBPIXEL_BITS)


def smooth_noise(side: int, across_px: float, down_px: float, rng: np.random.Generator) -> Pixels:
    coarse = rng.standard_normal((int(side / down_px) + 2, int(side / across_px) + 2), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def any_colour(rng: np.random.Generator) -> list[float]:
    """Black, white and grey are as common as all the hues together."""
    kind = rng.random()
    if kind < 0.5:
        level = rng.uniform(8, 55) if kind < 0.22 else rng.uniform(60, 245)
        return list(level * rng.uniform(0.93, 1.04, 3))
    hue = rng.normal(0.02, 0.06) % 1 if kind < 0.68 else rng.random()
    return list(colorsys.hsv_to_rgb(hue, rng.uniform(0.35, 1), rng.uniform(70, 245)))


def invent_word(rng: np.random.Generator, longest: int) -> str:
    alphabet = string.ascii_uppercase + " 5" if rng.random() < 0.7 else string.ascii_letters
    return "".join(alphabet[i] for i in rng.integers(len(alphabet), size=rng.integers(1, longest + 1)))


def write(
    image: Pixels,
    words: str,
    centre: Sequence[float],
    height: float,
    weight: float,
    font: int,
    colour: Sequence[float],
) -> None:
    """`weight` is the stroke's width as a share of `height`."""
    scale, margin = height / 22, round(0.6 * height) + 1
    (width, _), _ = cv2.getTextSize(words, font, scale, 1)
    ink = np.zeros((round(height) + 2 * margin, width + 2 * margin), np.uint8)
    cv2.putText(ink, words, (margin, len(ink) - margin), font, scale, (255,), 1, cv2.LINE_AA)
    # OpenCV's releases disagree on what a text's thickness means.
    cv2.dilate(ink, np.ones((max(1, round((weight - 0.08) * height)),) * 2, np.uint8), ink)
    rgba = cv2.merge([cv2.convertScaleAbs(ink, alpha=level / 255) for level in (*colour, 255)])
    lay_over(image, Sprite(rgba, round(centre[0] - ink.shape[1] / 2), round(centre[1] - len(ink) / 2)))


def scribble(image: Pixels, rng: np.random.Generator, colours: Sequence[Sequence[float]], marks: int) -> None:
    """Blocks, bars, discs, shards and lettering, on the scale of the image."""
    side = min(image.shape[:2])
    for _ in range(marks):
        colour, kind = colours[int(rng.integers(len(colours)))], rng.integers(5)
        start, end = (rng.uniform(-0.1, 1.1, (2, 2)) * image.shape[1::-1]).astype(int).tolist()
        thickness = 1 + int(side * 0.12 * rng.random() ** 3)
        if kind == 0:
            cv2.rectangle(image, start, end, colour, thickness if rng.random() < 0.5 else cv2.FILLED)
        elif kind == 1:
            cv2.line(image, start, end, colour, thickness, cv2.LINE_AA)
        elif kind == 2:
            radius = int(side * rng.uniform(0.03, 0.35))
            cv2.circle(image, start, radius, colour, thickness if rng.random() < 0.6 else -1, cv2.LINE_AA)
        elif kind == 3:
            fill(image, start + rng.normal(0, side / 5, (3, 2)), colour)
        else:
            write(image, invent_word(rng, 6), start, side * rng.uniform(0.05, 0.3), 0.15, FONTS[0], colour)
