"""What changes between two pictures beside the darts, and is still there once they are aligned."""

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.sensor import add_noise
from dartlit.domain.arrays import Pixels
from dartlit.media.input_form import split_pair


def with_before(image: Pixels, rng: np.random.Generator) -> Pixels:
    """Six channels. A single photo stands as its own picture before, which shows the net no change."""
    if image.shape[2] == 3:
        return cv2.merge([image, image])
    after, before = split_pair(image)
    return cv2.merge([after, _drift(before, rng)])


def _drift(before: Pixels, rng: np.random.Generator) -> Pixels:
    size, roughness = len(before), rng.random() ** 2
    # Up to a pixel or two, and not the same all over.
    slip = np.hstack([rng.normal(0, 1.0 / size, (2, 2)), rng.normal(0, 0.8, (2, 1))]) * roughness
    slip[:, 2] -= slip[:, :2].sum(axis=1) * size / 2
    before = cv2.warpAffine(before, np.eye(2, 3) + slip, (size, size), borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:  # focus, and compression
        amount = rng.uniform(-0.8, 0.8)
        before = cv2.addWeighted(before, 1 + amount, cv2.GaussianBlur(before, (5, 5), 1), -amount, 0)
    # Exposure, and the shadow of someone who has moved.
    cells = int(rng.integers(2, 12))
    gain = rng.normal(1, 0.12 * rng.random() ** 2, (cells, cells, 1)) * rng.normal(1, 0.05 * roughness, 3)
    field = cv2.resize((128 * gain).clip(0, 255).astype(np.uint8), (size, size))
    return add_noise(cv2.multiply(before, field, scale=1 / 128), 0.5 + 8 * rng.random() ** 2, rng)
