"""The cameras' pictures side by side, with the board and this visit's darts drawn on."""

from collections.abc import Sequence

import cv2
import numpy as np

from dartlit.domain.arrays import Pixels
from dartlit.domain.framing import Box
from dartlit.domain.selection import Prediction
from dartlit.inference.follow.tracker import Tracker
from dartlit.media.drawing import add_caption, draw_prediction
from dartlit.media.photo import as_photo

_MOST_HEIGHT = 720


def draw_camera(tracker: Tracker, camera: int, frame: object, height: int = _MOST_HEIGHT) -> Pixels:
    pixels = as_photo(frame).pixels
    if len(pixels) > height:
        pixels = _resized(pixels, height)
    if (placement := tracker.watchers[camera].placement) is None:
        return pixels
    tips_mm = np.reshape([throw.xy_mm for throw in tracker.visits.throws], (-1, 2))
    tips = placement.projection.to_image(tips_mm)
    seen = Prediction(placement.calibration, tips, np.ones(len(tips)), (), tracker.board, placement.lens)
    frame_in_window = Box.around(placement.window.from_image(np.array([[0, 0], [1, 1]])))
    return draw_prediction(pixels, seen.within(frame_in_window))


def draw_cameras(tracker: Tracker, frames: Sequence[object], caption: str) -> Pixels:
    """A camera that has had no frame yet is black."""
    drawn = {
        camera: draw_camera(tracker, camera, own) for camera, own in enumerate(frames) if own is not None
    }
    first = next(iter(drawn.values()))
    row = [_resized(drawn.get(camera, 0 * first), len(first)) for camera in range(len(frames))]
    return add_caption(np.hstack(row), caption)


def _resized(pixels: Pixels, height: int) -> Pixels:
    width = max(1, round(pixels.shape[1] * height / len(pixels)))
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
