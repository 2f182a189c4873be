import numpy as np
from scipy.ndimage import map_coordinates

from dartlit.domain.framing import Box
from dartlit.media.resize import cut_window


def test_a_window_is_sampled_at_the_places_on_which_opencvs_releases_agree():
    image = np.random.default_rng(0).integers(256, size=(90, 110, 3), dtype=np.uint8)
    window = Box(-0.05, 0.13, 0.83, 1.01)
    places = window.to_image(np.tile((np.arange(64)[:, None] + 0.5) / 64, 2)) * (110, 90) - 0.5
    xs, ys = np.round(32 * places.T) / 32
    grid = np.meshgrid(ys, xs, indexing="ij")
    expected = map_coordinates(image[..., 0].astype(float), grid, order=1, mode="grid-constant")
    assert np.abs(cut_window(image, window, 64)[..., 0] - expected).max() < 0.51
