"""Drawn blobs, whose centroids show where an image's content really went."""

import numpy as np


def draw_blobs(width, height, points, sigma=4.0):
    """`points` are fractions of the image, and pixel centres are at +0.5."""
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    glow = sum(
        np.exp(-((x - px * width) ** 2 + (y - py * height) ** 2) / (2 * sigma**2)) for px, py in points
    )
    return np.repeat((255 * glow).round().astype(np.uint8)[..., None], 3, axis=2)


def distance_to_blob(image, point, reach=24):
    """Pixels from `point` to the centroid of the light around it."""
    height, width = image.shape[:2]
    dx, dy = np.meshgrid(
        np.arange(width) + 0.5 - point[0] * width, np.arange(height) + 0.5 - point[1] * height
    )
    light = image[..., 0] * (np.hypot(dx, dy) < reach)
    return np.hypot(np.average(dx, weights=light), np.average(dy, weights=light))
