"""Number rings to train on, drawn as strips, which is far cheaper than whole scenes.

The numerals come in any order, so that the net reads each on its own and their evidence can be summed.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.paint import any_colour, fill, stroke
from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.domain.arrays import Floats, Ints, Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS
from dartlit.models.numerals.strip import HEIGHT, INNER_MM, OUTER_MM, OVERSAMPLING, SECTOR_WIDTH, WIDTH
from dartlit.training.numerals.glyphs import DIGIT_SHARE, Lettering, WireNumerals

NO_NUMERAL = -1
_ROWS, _COLUMNS, _SECTOR = (OVERSAMPLING * side for side in (HEIGHT, WIDTH, SECTOR_WIDTH))
_PX_PER_MM = _ROWS / (OUTER_MM - INNER_MM)
_BARE = 0.04

Rng = np.random.Generator


def render_strip(fonts: Sequence[Path], rng: Rng) -> tuple[Pixels, Ints]:
    """A strip as `unroll` gives it, and for each sector the place of its numeral in `SECTORS`."""
    wire = rng.random() < 0.55
    rim_mm = rng.uniform(216, 234) if wire or rng.random() < 0.5 else rng.uniform(200, 244)
    ground = (
        np.array(any_colour(rng)) if rng.random() < 0.15 else rng.uniform(5, 60) * rng.uniform(0.8, 1.2, 3)
    )
    strip = _backdrop(ground, rim_mm, rng)
    _logos(strip, fonts, rim_mm, rng)
    places = np.full(len(SECTORS), NO_NUMERAL)
    if rng.random() > _BARE:
        places = rng.integers(len(SECTORS), size=len(SECTORS))
        mask = _numerals(WireNumerals(rng) if wire else Lettering(fonts, rng), places, rim_mm, rng)
        _lay_numerals(strip, mask, ground, wire, rng)
    _clutter(strip, rim_mm, rng)
    return _photograph(_misfit(strip, rng), rng), places


def _row(radius_mm: float) -> int:
    return round((OUTER_MM - radius_mm) * _PX_PER_MM)


def _wave(rng: Rng, knots: int, columns: int = _COLUMNS) -> Floats:
    """Smooth noise along the ring, with a deviation near 1."""
    coarse = rng.standard_normal((1, knots), np.float32)
    return np.asarray(cv2.resize(coarse, (columns, 1), interpolation=cv2.INTER_CUBIC)[0])


def _backdrop(ground: Floats, rim_mm: float, rng: Rng) -> Pixels:
    """The wall, the bare band, and the edge of the double ring."""
    blocks = np.empty((_ROWS, len(SECTORS), 3), np.uint8)
    blocks[:] = ground
    if rng.random() < 0.05:
        blocks[:, ::2] = any_colour(rng)
    blocks[: _row(rim_mm)] = any_colour(rng)
    doubles = _row(rng.uniform(168, 173))
    blocks[doubles:, ::2], blocks[doubles:, 1::2] = any_colour(rng), any_colour(rng)
    strip = cv2.resize(blocks, (_COLUMNS, _ROWS), interpolation=cv2.INTER_NEAREST)
    if rng.random() < 0.08:
        # A soft-tip board's catch ring is full of holes.
        pitch, band = int(rng.integers(4, 8)), strip[_row(rng.uniform(185, rim_mm)) : doubles]
        band[np.arange(len(band))[:, None] % pitch + np.arange(_COLUMNS) % pitch < 3] = rng.uniform(0, 110)
    # The ends of the wires between the sectors.
    strip[_row(rng.uniform(170, 184)) :, ::_SECTOR] = strip[doubles] = rng.uniform(40, 240)
    return strip


def _stamp(
    mask: Pixels, centre: Sequence[float], tall: float, wide: float, degrees: float
) -> tuple[Pixels, slice]:
    """A glyph's mask in its place: the columns that it touches, and which they are."""
    scale = tall / (DIGIT_SHARE * len(mask))
    size = np.maximum(1, np.round(scale * np.array([wide * mask.shape[1], len(mask)]))).astype(int)
    small = cv2.resize(cv2.blur(mask, (2, 2)), size.tolist())
    reach = int(size.max()) // 2 + 4
    left, right = max(0, int(centre[0]) - reach), min(_COLUMNS, int(centre[0]) + reach)
    warp = cv2.getRotationMatrix2D(((size - 1) / 2).tolist(), degrees, 1)
    warp[:, 2] += np.array(centre) - (left, 0) - (size - 1) / 2
    return cv2.warpAffine(small, warp, (right - left, _ROWS)), slice(left, right)


def _paint(strip: Pixels, mask: Pixels, colour: Sequence[float]) -> None:
    cover = cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB)
    ink = cv2.repeat(np.array([[colour]], np.uint8), *mask.shape)
    strip[:] = cv2.add(
        cv2.multiply(strip, 255 - cover, scale=1 / 255), cv2.multiply(ink, cover, scale=1 / 255)
    )


def _logos(strip: Pixels, fonts: Sequence[Path], rim_mm: float, rng: Rng) -> None:
    inks = [any_colour(rng), any_colour(rng), [rng.uniform(120, 255)] * 3]
    for _ in range(rng.integers(9)):
        centre = (rng.uniform(0, _COLUMNS), _row(rng.uniform(182, max(185, rim_mm - 22))))
        tall = _PX_PER_MM * (rng.uniform(3, 9) if rng.random() < 0.4 else rng.uniform(9, 28))
        word = Lettering(fonts, rng).word(rng)
        mask, columns = _stamp(word, centre, tall, rng.uniform(0.7, 1.5), rng.choice([0, 180]))
        if rng.random() < 0.2:
            _paint(strip[:, columns], cv2.dilate(mask, np.ones((5, 5), np.uint8)), inks[rng.integers(3)])
        _paint(strip[:, columns], mask, inks[rng.integers(3)])
    for x in rng.integers(_COLUMNS, size=rng.integers(4)).tolist():
        badge = np.array([x, _row(rng.uniform(188, 205))])
        cv2.circle(
            strip, badge.tolist(), int(rng.integers(8, 22)), inks[rng.integers(3)], rng.choice([-1, 2, 4])
        )
        stroke(strip, badge + rng.normal(0, 8, (2, 3, 2)), inks[rng.integers(3)], rng.uniform(1, 4))


def _facings(places: Ints, wire: bool, rng: Rng) -> Floats:
    """How far each numeral is turned in the strip, anticlockwise from standing on the double ring."""
    kind, degrees = rng.random() * (0.7 if wire else 1), places * SECTOR_DEGREES
    if kind < 0.62:
        # The lower ones read from below, and makers differ on where those begin.
        return 180.0 * (np.abs(degrees - 180) < rng.uniform(60, 120, len(places)))
    if kind < 0.7:
        return np.full(len(places), rng.choice([0.0, 0.0, 180.0]))
    if kind < 0.94:
        # All upright on the wall.
        return degrees
    return rng.choice([90.0, 270.0], len(places))


def _numerals(style: WireNumerals | Lettering, places: Ints, rim_mm: float, rng: Rng) -> Pixels:
    wire = isinstance(style, WireNumerals)
    tall_mm = min(rng.uniform(16, 28) if wire else rng.uniform(11, 27), rim_mm - 182)
    top_mm = rim_mm - rng.uniform(2, 11) if wire else rng.uniform(174 + tall_mm, rim_mm - 2)
    wide, shift = rng.uniform(0.7, 1.35), rng.normal(0, 4)
    layer = np.zeros((_ROWS, _COLUMNS), np.uint8)
    for sector, (place, facing) in enumerate(zip(places, _facings(places, wire, rng), strict=True)):
        centre = np.array([(sector + 0.5) * _SECTOR + shift, _row(top_mm - tall_mm / 2)]) + rng.normal(
            0, (2, 0.7)
        )
        glyph = style.mask(SECTORS[place], rng)
        mask, columns = _stamp(glyph, centre.tolist(), tall_mm * _PX_PER_MM, wide, facing + rng.normal(0, 3))
        layer[:, columns] |= mask
    if wire or rng.random() < 0.3:
        row = _row(top_mm + (rng.uniform(-1, 2) if wire else rng.uniform(0, 6)))
        layer[max(0, row - int(rng.integers(1, 5))) : max(0, row)] = 255
    return layer


def _lay_numerals(strip: Pixels, mask: Pixels, ground: Floats, wire: bool, rng: Rng) -> None:
    ink = np.array(any_colour(rng)) if rng.random() < 0.25 else rng.uniform(90, 255) * rng.uniform(0.9, 1, 3)
    if np.abs(ink - ground).mean() < 45:
        ink = (ground + 128) % 256
    if wire and rng.random() < 0.12:
        # Tarnished, and hardly lighter or darker than the board.
        ink = (ground + rng.choice([-1, 1]) * rng.uniform(15, 40)).clip(0, 255)
    if rng.random() < 0.5:
        # A ring stands off the board, and throws a shadow.
        _paint(strip, np.roll(mask // 2, rng.integers(-4, 5, 2), axis=(0, 1)), (0, 0, 0))
    if wire and rng.random() < 0.5:
        # Bare metal shines only where it faces the light.
        glints = cv2.resize(
            rng.integers(rng.integers(40, 200), 256, (8, 130), dtype=np.uint8), mask.shape[::-1]
        )
        mask = cv2.multiply(mask, glints, scale=1 / 255)
    _paint(strip, mask, ink.tolist())


def _clutter(strip: Pixels, rim_mm: float, rng: Rng) -> None:
    """The ring's clips, then darts, flights, hands and scratches."""
    clip, top = [rng.uniform(20, 220)] * 3, _row(rim_mm - 2)
    for x in (_SECTOR * rng.integers(len(SECTORS), size=rng.integers(5))).tolist():
        cv2.rectangle(
            strip, (x - int(rng.integers(3, 14)), top), (x + 8, top + int(rng.integers(8, 20))), clip, -1
        )
    for _ in range(rng.integers(7)):
        place = rng.uniform(0, 1, 2) * (_COLUMNS, _ROWS)
        if rng.random() < 0.35:
            fill(strip, place + rng.normal(0, rng.uniform(6, 35), (4, 2)), any_colour(rng))
        else:
            stroke(strip, place + rng.normal(0, 30, (1, 2, 2)), any_colour(rng), 1 + 8 * rng.random() ** 2)


def _misfit(strip: Pixels, rng: Rng) -> Pixels:
    """A lens, parallax and an imperfect fit move and shear the numerals, and the photo may end among them."""
    rows = np.arange(_ROWS, dtype=np.float32)[:, None] - _ROWS / 2
    strength = rng.uniform(0.2, 1.3)
    x = np.arange(_COLUMNS, dtype=np.float32) + strength * (4 * _wave(rng, 5) + 0.08 * _wave(rng, 5) * rows)
    y = _ROWS / 2 + strength * 4 * _wave(rng, 5) + rows * (1 + strength * 0.07 * _wave(rng, 5))
    strip = cv2.remap(strip, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(strip, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def _photograph(strip: Pixels, rng: Rng) -> Pixels:
    # The far side of a board seen from the side is blurred, and mostly one way.
    blurred = cv2.GaussianBlur(strip, (7, 7), 0.3 + 1.2 * rng.random(), None, 0.3 + 1.5 * rng.random())
    softness = np.tile((rng.uniform(-0.3, 0.9) + 0.4 * _wave(rng, 5, WIDTH)).clip(0, 1), (HEIGHT, 1))
    strip = cv2.blendLinear(blurred, strip, softness, 1 - softness)
    light = np.exp(rng.uniform(0, 0.45) * rng.standard_normal((2, int(rng.integers(3, 30)), 1), np.float32))
    gain = (light * np.exp(rng.triangular(-1.6, 0, 0.5) + rng.normal(0, 0.15, 3))).astype(np.float32)
    lit = cv2.multiply(strip, cv2.resize(gain, (WIDTH, HEIGHT)), dtype=cv2.CV_8U)
    veil = 70 * rng.random() ** 3 * rng.uniform(0.4, 1.3, 4)
    strip = add_noise(cv2.add(lit, veil), 0.5 + 7 * rng.random() ** 3, rng)
    if rng.random() < 0.4:
        _, encoded = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
        strip = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    for x in rng.integers(WIDTH, size=rng.choice([0, 0, 2, 4])).tolist():
        # A straight edge of the photo unrolls into an arc.
        cv2.ellipse(
            strip,
            (x, -HEIGHT),
            (int(rng.integers(60, 130)), int(rng.integers(55, 85))),
            0,
            0,
            360,
            (0,) * 3,
            -1,
        )
    return strip
