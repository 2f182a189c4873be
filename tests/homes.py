"""A session in this process, with cameras that report what a test tells them to."""

import threading
from contextlib import closing, contextmanager
from functools import cache
from itertools import count

import cv2
import numpy as np

from dartlit.data.labels.json_file import read_labels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.projection import Projection
from dartlit.domain.wires import nearest_wire
from dartlit.inference.detector import Detector
from dartlit.inference.follow.crops import Crop
from dartlit.inference.follow.sources import Step
from dartlit.play.cameras.rig import Settled
from dartlit.play.session import Session
from dartlit.play.web.play_routes import COMMANDS
from dartlit.play.web.server import Listener
from tests.games import film_camera, rendered_visits
from tests.playing import until

load = cache(Detector.load)
_seeds, _seconds = count(), count()


def opened(home, *sources):
    return closing(Session(home, list(map(str, sources)), load))


def crop(seed, **optics):
    """Face on, with 500 mm across the picture. Each seed looks different everywhere."""
    blotches = np.random.default_rng(seed).integers(0, 255, (40, 40, 3), np.uint8)
    return Crop(
        0, cv2.resize(blotches, (200, 200)), Projection(STANDARD_BOARD.calibration_mm / 500 + 0.5, **optics)
    )


def takeout(session):
    session.scoring.on_events([{"event": "takeout"}], Settled([crop(0)], 0), 1)


def _throw(session, dart, place_mm, picture):
    wire = nearest_wire(STANDARD_BOARD, *place_mm)
    event = {"event": "throw", "dart": dart, "segment": STANDARD_BOARD.score_at(*place_mm).segment}
    event |= {"board_mm": list(place_mm), "confidence": 0.9}
    event |= {"wire_mm": wire.distance_mm, "runner_up": wire.across.segment}
    session.scoring.on_events([event], Settled([picture], dart), 1)


def throw_rendered(session, visits, camera=0):
    """Visits of three rendered darts, each scored right. Returns their ids."""
    for darts in rendered_visits(camera)[:visits]:
        for dart, (place_mm, picture) in enumerate(darts, 1):
            _throw(session, dart, place_mm, picture)
        takeout(session)
    return list(session.referee.game.darts)


def visit(session, *heights_mm, pulled=True, seed=None, first=1, **optics):
    """The cameras see a dart land at each height above the bull. Returns the ids of the visit's darts."""
    picture = crop(next(_seeds) + 1000 if seed is None else seed, **optics)
    for dart, height in enumerate(heights_mm, first):
        _throw(session, dart, (0, -height), picture)
    ids = [dart.id for dart in session.referee.game.visits[-1].darts]
    if pulled:
        takeout(session)
    return ids


def show(session, *moments, alter=lambda frame: frame):
    """Rendered frames for the real follower, at once, with a browser's camera in use."""
    if session.rig is None:
        session.choose_cameras(["browser:test"])
    for moment in moments:
        frame, second = alter(film_camera().shoot(moment)), next(_seconds)
        for time in second, second + 0.3, second + 0.6:
            with session.rig._lock:
                session.rig._follow(Step([frame], {"frame": 0, "time": time}))
                session.rig._advise(at_once=True)


def ask(session, command, **body):
    return COMMANDS[command].model_validate(body).run(session)


def start(session, *players, **rules):
    ask(session, "start", rules=rules, players=players or ("Ann", "Bob"), confirmed=True)


def thrown(session):
    return [" ".join(dart.segment for dart in held.darts) for held in session.referee.game.visits]


def rows_in(session):
    path = session.photos.folder / "labels.json"
    rows, bad = read_labels(path) if path.exists() else ([], [])
    assert (bad, all((session.photos.folder / row.path).exists() for row in rows)) == ([], True)
    return sorted(rows, key=lambda row: int(row.id))


def labels(session):
    """For each row, the heights of its tips, and whether a person had a hand in it."""
    return [
        ([round(250 - 500 * y) for _, y in row.tips], not row.is_model_labelled) for row in rows_in(session)
    ]


@contextmanager
def in_thread(make_app, port=0):
    """Serves in this process, which spares the seconds that a new one takes. Gives the address."""
    listener = Listener(port, 0)
    (thread := threading.Thread(target=listener.serve, args=(make_app(listener), False), daemon=True)).start()
    until(lambda: listener._server and listener._server.started)
    try:
        yield listener.address
    finally:
        listener._server.should_exit = True
        thread.join()
