"""A rendered game that the starter scores without fault, to be varied."""

from functools import cache

import numpy as np

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Moment, Script
from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.media.recording import recording

SEGMENTS = ["20", "6", "19"]


@cache
def film_camera(index=0, seed=14):
    script = Script(1, seed, STANDARD_BOARD)
    script.tips_mm = polar_to_board(np.array([[135, 70, 135]]), [0, 90, 198])
    return FilmCamera(script, index, 640, STANDARD_BOARD)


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
