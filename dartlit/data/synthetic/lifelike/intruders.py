"""What comes between the camera and the board: an arm, or a person. Each sprite fills the picture."""

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.paint import any_colour, fill, scribble, stroke
from dartlit.data.synthetic.lifelike.sprite import Sprite
from dartlit.domain.arrays import Floats
from dartlit.domain.board import polar_to_board

_SKIN = np.array([(245, 205, 180), (95, 60, 45)])
_FINGERS = 5


def random_intruder(size: int, rng: np.random.Generator) -> Sprite:
    if rng.random() < 0.3:
        return _random_person(size, rng)
    degrees = rng.uniform(0, 360)
    return random_arm(size, rng, (0.5 + polar_to_board(rng.uniform(-0.2, 0.5), degrees), degrees))


def _random_skin(rng: np.random.Generator) -> Floats:
    share = rng.random() ** 2
    return np.asarray(((1 - share) * _SKIN[0] + share * _SKIN[1]) * rng.uniform(0.6, 1))


def _random_person(size: int, rng: np.random.Generator) -> Sprite:
    """A head and shoulders, out of focus, so they are drawn small."""
    side = max(8, size // 4)
    cloth = np.full((side, side, 3), np.clip(any_colour(rng), 0, 255), np.uint8)
    scribble(cloth, rng, [any_colour(rng), any_colour(rng)], int(20 * rng.random() ** 2))
    outline, radius = np.zeros((side, side), np.uint8), side * rng.uniform(0.12, 0.35)
    head, down = side * rng.uniform(0, 1, 2), rng.normal(180, 50)
    circle = polar_to_board(1, np.arange(0, 360, 15))
    fill(outline, head + polar_to_board(3.2 * radius, down) + 2.3 * radius * circle, [255])
    fill(outline, head + radius * circle, [255])
    fill(cloth, head + radius * circle, list(_random_skin(rng) * rng.uniform(0.1, 1)))
    folds = rng.integers(rng.integers(110, 240), 256, (*rng.integers(3, 24, 2), 1), np.uint8)
    light = cv2.min(cv2.resize(folds, (side, side)), outline)
    rgba = np.dstack([cv2.multiply(cloth, cv2.merge([light] * 3), scale=1 / 255), outline])
    return Sprite(cv2.resize(cv2.GaussianBlur(rgba, (0, 0), rng.uniform(0.4, 1.5)), (size, size)), 0, 0)


def random_arm(size: int, rng: np.random.Generator, place: tuple[Floats, float] | None = None) -> Sprite:
    """`place` is that of the wrist, in fractions, and the direction from which the arm comes."""
    rgba, degrees = np.zeros((size, size, 4), np.uint8), place[1] if place else rng.uniform(0, 360)
    wrist = size * (place[0] if place else 0.5 + polar_to_board(rng.uniform(0.2, 0.5), degrees))
    reach, palm = degrees + 180 + rng.normal(0, 25), size * rng.uniform(0.1, 0.17)
    skin = _random_skin(rng)

    def limb(start: Floats, length: float, way: float, width: float, colour: Floats) -> Floats:
        end: Floats = start + polar_to_board(length, way)
        # Lighter along its middle, so that it looks round.
        for part, light in ((1, 0.7), (0.75, 0.88), (0.4, 1)):
            stroke(rgba, np.array([[start, end]]), [*(light * colour), 255], part * width)
        return end

    limb(wrist, size, reach + 180, 0.8 * palm, skin if rng.random() < 0.5 else np.array(any_colour(rng)))
    knuckles = limb(wrist, 0.6 * palm, reach, palm, skin)
    for spread in np.linspace(-1, 1, _FINGERS):
        root = knuckles + polar_to_board(0.4 * palm, reach + 70 * spread)
        joint = limb(
            root, palm * rng.uniform(0.3, 0.55), reach + rng.normal(20 * spread, 8), 0.22 * palm, skin
        )
        limb(joint, palm * rng.uniform(0.1, 0.4), reach + rng.normal(0, 35), 0.19 * palm, skin)
    return Sprite(cv2.GaussianBlur(rgba, (0, 0), rng.uniform(0.8, 3)), 0, 0)
