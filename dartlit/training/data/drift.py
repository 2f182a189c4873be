"""What changes between two pictures beside the darts, and is still there once they are aligned."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from dartlit.data.sample import Sample
from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.domain.arrays import Pixels

_DAMAGED = 0.05
# The side of a video codec's blocks, in pixels of the net's input.
_BLOCK_PX = (8, 28)


def drift(sample: Sample, rng: np.random.Generator) -> Sample:
    """A single picture stays as it is."""
    if sample.before is None:
        return sample
    pictures = [sample.image, add_noise(_slip(sample.before, rng), 0.5 + 5 * rng.random() ** 3, rng)]
    for change, chance in _CHANGES:
        if rng.random() < chance:
            for which in ([0], [1], [0, 1])[rng.choice(3, p=(0.4, 0.4, 0.2))]:
                pictures[which] = change(pictures[which], rng)
    sample = replace(sample, image=pictures[0], before=pictures[1])
    return _damage(sample, rng) if rng.random() < _DAMAGED else sample


def _slip(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Mostly by less than a pixel, and not the same all over."""
    size, roughness = len(picture), 1.5 * rng.random() ** 3
    slip = np.hstack([rng.normal(0, 1.0 / size, (2, 2)), rng.normal(0, 0.8, (2, 1))]) * roughness
    slip[:, 2] -= slip[:, :2].sum(axis=1) * size / 2
    return cv2.warpAffine(picture, np.eye(2, 3) + slip, (size, size), borderMode=cv2.BORDER_REPLICATE)


def _refocus(picture: Pixels, rng: np.random.Generator) -> Pixels:
    amount, blurred = rng.uniform(-1, 0.6), cv2.GaussianBlur(picture, (7, 7), rng.uniform(0.8, 1.8))
    return cv2.addWeighted(picture, 1 + amount, blurred, -amount, 0)


def _lit(picture: Pixels, gain: Pixels) -> Pixels:
    """`gain` is coarse, and has one channel or three."""
    field = np.broadcast_to((128 * gain).clip(0, 255).astype(np.uint8), (*gain.shape[:2], 3))
    return cv2.multiply(picture, cv2.resize(np.ascontiguousarray(field), picture.shape[1::-1]), scale=1 / 128)


def _relight(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Exposure, white balance, and light from another side."""
    cells, strength = int(rng.integers(2, 10)), rng.random() ** 2
    exposure = np.exp(rng.normal(0, 0.25 * strength) + rng.normal(0, 0.07 * strength, 3))
    return _lit(picture, exposure * rng.normal(1, 0.12 * rng.random() ** 2, (cells, cells, 1)))


def _shadow(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Of someone's head, shoulder or arm, from hard to soft."""
    side = 160
    light, depth = np.ones((side, side), np.float32), rng.uniform(0.35, 0.9)
    for _ in range(rng.integers(1, 4)):
        place, axes = rng.uniform(0, side, 2), side * rng.uniform((0.05, 0.2), (0.6, 1))
        cv2.ellipse(light, (place.tolist(), axes.tolist(), rng.uniform(0, 180)), (depth,), cv2.FILLED)
    return _lit(picture, cv2.GaussianBlur(light, (0, 0), rng.uniform(0.5, 5))[..., None])


def _bands(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """An LED lamp under a rolling shutter. A dimmed one gives them hard edges."""
    phases = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi * rng.uniform(1.5, 18), len(picture))
    wave = (np.sin(phases) * rng.choice([1, 1, 4])).clip(-1, 1)
    gain = (1 + rng.uniform(0.04, 0.35) * wave)[:, None, None]
    return _lit(picture, gain if rng.random() < 0.8 else gain.swapaxes(0, 1))


def _grey(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """A camera's night mode, in which red may turn out pale."""
    return cv2.transform(picture, np.tile(rng.dirichlet([3, 4, 1]) * rng.uniform(0.8, 1.2), (3, 1)))


_CHANGES: tuple[tuple[Callable[[Pixels, np.random.Generator], Pixels], float], ...] = (
    (_refocus, 0.25),
    (_relight, 0.6),
    (_shadow, 0.15),
    (_bands, 0.1),
    (_grey, 0.05),
)


def _damage(sample: Sample, rng: np.random.Generator) -> Sample:
    """Rows of a frame that a decoder lost, and filled in by smearing or from elsewhere."""
    image, size, block = sample.image.copy(), len(sample.image), int(rng.integers(*_BLOCK_PX))
    top = int(rng.integers(size - 1))
    lost = image[top : size if rng.random() < 0.4 else top + block * int(rng.integers(1, 10))]
    blocks = (-(-size // block), -(-len(lost) // block))
    kind = rng.integers(3)
    if kind == 0:
        lost[:] = cv2.blur(lost[:1], (int(rng.integers(1, block)), 1))
    elif kind == 1:
        coarse = add_noise(cv2.resize(lost, blocks, interpolation=cv2.INTER_AREA), rng.uniform(0, 40), rng)
        lost[:] = cv2.resize(coarse, lost.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    else:
        vectors = rng.normal(rng.normal(0, 12, 2), rng.uniform(4, 14), (*blocks[::-1], 2)).astype(np.float32)
        y, x = np.indices(lost.shape[:2], np.float32)
        places = np.dstack([x, y + top]) + cv2.resize(vectors, x.shape[::-1], interpolation=cv2.INTER_NEAREST)
        lost[:] = cv2.remap(sample.image, places, None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    mask = np.zeros((size, size), np.uint8)
    mask[top : top + len(lost)] = 255
    return replace(sample, image=image).covered_by(mask)
