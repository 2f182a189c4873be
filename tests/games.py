"""A rendered game that the starter scores without fault, to be varied."""

from functools import cache

import cv2
import numpy as np

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Moment, Script
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.framing import Box, ring_box, window_for
from dartlit.domain.homography import project
from dartlit.domain.projection import Projection
from dartlit.inference.follow.crops import Crop
from dartlit.media.photo import Photo
from dartlit.media.recording import recording

SEGMENTS = ["20", "6", "19"]


@cache
def film_camera(index=0, seed=14):
    script = Script(1, seed, STANDARD_BOARD)
    script.tips_mm = polar_to_board(np.array([[135, 70, 135]]), [0, 90, 198])
    return FilmCamera(script, index, 640, STANDARD_BOARD)


@cache
def rendered_visits(index):
    """Of another game: each dart's place, with the camera's crop once it has landed."""
    script = Script(18, 14, STANDARD_BOARD)
    camera = FilmCamera(script, index, 640, STANDARD_BOARD)
    calibration = (project(camera._view.board_to_px, STANDARD_BOARD.calibration_mm) + 0.5) / 640
    window = window_for(ring_box(calibration), Box(0.1, 0.1, 0.9, 0.9))

    def crop(moment):
        return Crop(
            0, Photo(camera.shoot(moment), 640).as_input(window), Projection(window.from_image(calibration))
        )

    return [
        [(place, crop(darts(*range(3 * visit, 3 * visit + dart + 1)))) for dart, place in enumerate(places)]
        for visit, places in enumerate(script.tips_mm.tolist())
    ]


def darts(*standing, **more):
    return Moment(dict.fromkeys(standing, 0.0), **more)


def film(path, moments, camera=0, rate=5):
    """A second of each moment."""
    with recording(path) as recorder:
        for index, moment in enumerate(moment for moment in moments for _ in range(rate)):
            recorder.add(film_camera(camera).shoot(moment), index / rate)
    return path


def words(events):
    return [event.get("segment", event["event"]) for event in events if event["event"] != "board"]


def with_no_numerals(frame):
    """A frame of the first camera with its number ring blacked out, turned clockwise by 90°."""
    ring = [project(film_camera()._view.board_to_px, polar_to_board(mm, np.arange(360))) for mm in (176, 250)]
    return np.ascontiguousarray(np.rot90(cv2.fillPoly(frame, np.int32(ring), (20, 20, 20)), -1))


def in_turned_frame(radius_mm, degrees):
    """Where a place on the board is in a frame of `with_no_numerals`, in fractions."""
    x, y = project(film_camera()._view.board_to_px, polar_to_board(radius_mm, degrees)) / 640
    return 1 - float(y), float(x)
