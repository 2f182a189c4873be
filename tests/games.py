"""A rendered game that the starter scores without fault, to be varied."""

from functools import cache

import numpy as np

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Moment, Script
from dartlit.domain.board import STANDARD_BOARD, polar_to_board

SEGMENTS = ["20", "6", "19"]


@cache
def film_camera(index=0):
    script = Script(1, 7, STANDARD_BOARD)
    script.tips_mm = polar_to_board(np.array([[135, 70, 135]]), [0, 90, 198])
    return FilmCamera(script, index, 640, STANDARD_BOARD)


def darts(*standing, **more):
    return Moment(dict.fromkeys(standing, 0.0), **more)


def words(events):
    return [event.get("segment", event["event"]) for event in events if event["event"] != "board"]
