"""The band around the scoring area, drawn as a straight strip and then bent: logos, numerals and clips."""

from functools import lru_cache

import cv2
import numpy as np

from dartlit.data.synthetic.camera import RIM_MM
from dartlit.data.synthetic.lifelike.paint import FONTS, any_colour, invent_word, scribble, stroke, write
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS

_OUTER_MM = RIM_MM + 2
_LENGTH_MM = 2 * np.pi * 200
# The strip's ends meet at this wire, where no numeral is cut.
_SEAM_DEGREES = -45.0
# Each digit as one bent wire, in a box 4 wide and 8 high.
_DIGITS = [
    np.array([(int(corner[0]), int(corner[1])) for corner in wire.split()], dtype=float)
    for wire in (
        "20 01 07 28 47 41 20",
        "11 20 28",
        "02 10 30 42 08 48",
        "01 20 41 43 14 45 47 28 07",
        "38 30 06 46",
        "40 00 03 33 45 47 28 07",
        "30 02 07 28 47 45 23 05",
        "00 40 18",
        "24 02 10 30 42 06 18 38 46 24",
        "43 25 03 01 20 41 46 18",
    )
]


@lru_cache(maxsize=2)
def _bend(side: int, px_per_mm: float) -> tuple[Pixels, Pixels]:
    axis = (np.arange(side, dtype=np.float32) - (side - 1) / 2) / np.float32(px_per_mm)
    x, y = np.meshgrid(axis, axis)
    along = (np.degrees(np.arctan2(x, -y)) - _SEAM_DEGREES) % 360 / 360 * (round(_LENGTH_MM * px_per_mm) - 1)
    return along.astype(np.float32), ((_OUTER_MM - np.hypot(x, y)) * px_per_mm).astype(np.float32)


def draw_number_ring(
    face: Pixels,
    px_per_mm: float,
    inner_mm: float,
    ground: list[float],
    metal: list[float],
    rng: np.random.Generator,
) -> None:
    height = max(2, int((_OUTER_MM - inner_mm - 1) * px_per_mm))
    strip = _logos(round(_LENGTH_MM * px_per_mm), height, px_per_mm, ground, rng)
    _numerals(strip, px_per_mm, metal, rng)
    cv2.remap(strip, *_bend(len(face), px_per_mm), cv2.INTER_LINEAR, face, cv2.BORDER_TRANSPARENT)


def _logos(
    length: int, height: int, px_per_mm: float, ground: list[float], rng: np.random.Generator
) -> Pixels:
    # Drawn at another length and then stretched, for narrow and wide lettering.
    drawn = round(length * rng.uniform(0.7, 1.5))
    strip = cv2.repeat(np.clip([[ground]], 0, 255).astype(np.uint8), height, drawn)
    inks = [any_colour(rng), any_colour(rng), [rng.uniform(150, 250)] * 3]
    slots = int(rng.integers(3, 8))
    for slot in np.flatnonzero(rng.random(slots) < 0.8):
        part = strip[:, slot * drawn // slots : (slot + 1) * drawn // slots]
        ink, middle = inks[rng.integers(3)], (part.shape[1] / 2, height * rng.uniform(0.45, 0.7))
        if rng.random() < 0.75:
            words, font = invent_word(rng, 12), FONTS[rng.integers(len(FONTS))]
            tall, weight = px_per_mm * rng.uniform(7, 28), rng.uniform(0.06, 0.28)
            if rng.random() < 0.35:
                write(part, words, middle, tall, weight + 0.12, font, inks[rng.integers(3)])
            write(part, words, middle, tall, weight, font, ink)
        if rng.random() < 0.4:
            start = rng.integers(max(1, part.shape[1] - height))
            badge = part[height // 5 : -1 - height // 10, start : start + height]
            if badge.size:
                scribble(badge, rng, [ink, ground, inks[2]], 4)
        if rng.random() < 0.4:
            part[:] = cv2.flip(part, -1)
    # Trade marks and small print.
    for _ in range(rng.integers(3, 14)):
        place, tall = rng.uniform(0.1, 0.9, 2) * (drawn, height), px_per_mm * rng.uniform(2.5, 6)
        words, faded = invent_word(rng, rng.choice([2, 3, 24])), rng.uniform(0.4, 1) * np.array(inks[2])
        write(strip, words, place.tolist(), tall, 0.15, FONTS[0], (*inks, list(faded))[rng.integers(4)])
    return cv2.resize(strip, (length, height))


def _numerals(strip: Pixels, px_per_mm: float, metal: list[float], rng: np.random.Generator) -> None:
    height, length = strip.shape[:2]
    printed = rng.random() < 0.2
    ink = any_colour(rng) if printed else metal if rng.random() < 0.5 else [rng.uniform(170, 255)] * 3
    tall, weight = (
        px_per_mm * rng.uniform(16, 25),
        rng.uniform(0.1, 0.2) if printed else rng.uniform(0.04, 0.085),
    )
    wire_y = px_per_mm * rng.uniform(3, 11)
    middle = wire_y + tall / 2 + px_per_mm * (rng.uniform(3, 12) if printed else 1)
    unit, shift = tall / 8 * np.array([rng.uniform(0.8, 1.3), 1]), rng.normal(0, 3 * px_per_mm)
    places = (np.arange(len(SECTORS)) * SECTOR_DEGREES - _SEAM_DEGREES) % 360 / 360 * length + shift
    # The lower numerals are turned, so that they read from below.
    for index in (*range(-5, 6), *range(6, 15)):
        if index == 6:
            cv2.flip(strip, -1, strip)
        centre = (places[index], middle) if index < 6 else (length - places[index], height - middle)
        number = str(SECTORS[index])
        if printed:
            write(strip, number, centre, tall, weight, FONTS[0], ink)
            continue
        for place, digit in enumerate(number):
            wire = _DIGITS[int(digit)] + (6 * place + 1 - 3 * len(number), -4)
            stroke(strip, (centre + unit * wire)[None], ink, weight * tall)
    cv2.flip(strip, -1, strip)
    if not printed:
        cv2.line(strip, (0, round(wire_y)), (length, round(wire_y)), ink, max(1, round(weight * tall)))
        clip, reach = [rng.uniform(30, 200)] * 3, round(px_per_mm * rng.uniform(2, 9))
        for x in rng.integers(length, size=rng.integers(6)).tolist():
            cv2.rectangle(
                strip, (x - reach, round(wire_y / 2)), (x + reach, round(wire_y) + 2 * reach), clip, -1
            )
            cv2.circle(strip, (x, round(wire_y) + reach), reach // 3, [rng.uniform(0, 220)] * 3, -1)
