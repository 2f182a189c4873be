"""From a scene to what a camera makes of it: uneven light, exposure, blur, noise, sharpening and JPEG."""

from functools import lru_cache

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.paint import stroke
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import polar_to_board

_NOISE_LEVELS = 16
# A camera that exposes for a mostly black board turns its light sectors pure white.
_BURNT_OUT, _GLARE = 0.1, 0.08
# A room that is dim or lit in a colour, and a board that spans fewer pixels than the net's input.
_TINTED, _FEW_PIXELS = 0.25, 0.25


def photograph(scene: Pixels, rng: np.random.Generator, noise_rng: np.random.Generator) -> Pixels:
    """`rng` draws the camera and the light, and `noise_rng` what differs from frame to frame."""
    image = _expose(scene, rng)
    if rng.random() < _GLARE:
        image = cv2.add(image, _glare(len(image), rng))
    if rng.random() < _FEW_PIXELS:
        side = max(8, round(len(image) / rng.uniform(1.2, 2.0)))
        small = _develop(cv2.resize(cv2.GaussianBlur(image, (3, 3), 0.7), (side, side)), rng, noise_rng)
        return np.asarray(cv2.resize(small, scene.shape[:2]))
    return _develop(image, rng, noise_rng)


def _glare(size: int, rng: np.random.Generator) -> Pixels:
    """A ring light in view: a burnt-out arc beyond the board, its rays, and the haze that it spreads."""
    side = max(8, size // 4)
    arc = np.zeros((side, side), np.uint8)
    degrees = rng.uniform(0, 360) + np.linspace(0, rng.uniform(40, 200), 24)
    lamps = side * (0.5 + polar_to_board(rng.uniform(0.5, 0.75), degrees))
    stroke(arc, lamps[None], [255], side * rng.uniform(0.02, 0.08))
    rays = lamps[:, None] + side * rng.normal(0, 0.035, (len(lamps), 1, 2)) * [[-1], [1]]
    stroke(arc, rays, [rng.uniform(60, 200)])
    haze = cv2.GaussianBlur(
        cv2.resize(arc, (20, 20), interpolation=cv2.INTER_AREA), (0, 0), rng.uniform(1, 5)
    )
    glow = cv2.addWeighted(cv2.blur(arc, (3, 3)), 1, cv2.resize(haze, arc.shape), rng.uniform(0.5, 2.5), 0)
    tinted = cv2.merge([cv2.convertScaleAbs(glow, alpha=gain) for gain in rng.uniform((0.8, 0.9, 0.9), 1.2)])
    return cv2.resize(tinted, (size, size))


def _develop(image: Pixels, rng: np.random.Generator, noise_rng: np.random.Generator) -> Pixels:
    sigma = len(image) / 640 * (0.3 + 0.9 * rng.random() ** 2.2)
    image = cv2.GaussianBlur(image, (5, 5), sigma)
    image = add_noise(image, 0.5 + 7 * rng.random() ** 3, noise_rng)
    if rng.random() < 0.4:
        amount = rng.uniform(0.3, 1.5)
        image = cv2.addWeighted(
            image, 1 + amount, cv2.GaussianBlur(image, (7, 7), rng.uniform(1, 2.2)), -amount, 0
        )
    if rng.random() < 0.5:
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        _, encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))])
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    return image


def _expose(scene: Pixels, rng: np.random.Generator) -> Pixels:
    exposure = np.exp(rng.triangular(np.log(0.5), 0, np.log(1.7))) * rng.uniform(0.88, 1.12, 3)
    if rng.random() < _BURNT_OUT:
        exposure = rng.uniform(1.3, 2.1) * rng.uniform(0.95, 1.05, 3)
    # Glare lifts the blacks.
    veil = 30 * rng.random() ** 3 * rng.uniform(0.7, 1.3, 3)
    if rng.random() < _TINTED:
        exposure = rng.uniform(0.45, 1.0) * np.exp(rng.normal(0, rng.uniform(0.05, 0.3), 3))
        veil = rng.uniform(0, 22) * np.exp(rng.normal(0, 0.6, 3)).clip(0, 2.5)
    cells = int(rng.integers(2, 6))
    gain = exposure * rng.normal(1, rng.uniform(0, 0.18), (cells, cells, 1))
    field = cv2.resize((100 * gain).clip(15, 255).astype(np.uint8), scene.shape[:2])
    curve = veil + (255 - veil) * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15))
    return cv2.LUT(cv2.multiply(scene, field, scale=1 / 100), curve.astype(np.uint8)[None])


@lru_cache(maxsize=4)
def _noise(side: int, coarse: bool) -> Pixels:
    """Around 128, with a deviation of `_NOISE_LEVELS`."""
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((side, side, 1), np.float32) + 0.5 * rng.standard_normal(
        (side, side, 3), np.float32
    )
    noise = cv2.GaussianBlur(noise, (0, 0), 0.9 if coarse else 0.4)
    return np.asarray((128.5 + _NOISE_LEVELS * noise / noise.std()).clip(0, 255), dtype=np.uint8)


def add_noise(image: Pixels, deviation: float, rng: np.random.Generator) -> Pixels:
    height, width = image.shape[:2]
    noise = _noise(1024 * (1 + max(height, width) // 1024), bool(rng.integers(2)))
    top, left = rng.integers(len(noise) - height + 1), rng.integers(len(noise) - width + 1)
    share = deviation / _NOISE_LEVELS
    return cv2.addWeighted(image, 1, noise[top : top + height, left : left + width], share, -128 * share)
