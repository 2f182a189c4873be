"""What one action costs in a large collection: a save in `label`, and a correction and History in `play`."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Dart, Move, Pass, Sighting
from dartlit.domain.games.standing import Rules
from dartlit.inference.detector import Detector
from dartlit.models.starter import STARTER
from dartlit.play.games.records import Picture
from dartlit.play.labelling.folder import Edit, Labelling
from dartlit.play.session import Session
from dartlit.play.web.game_commands import CorrectDart
from dartlit.play.web.game_views import history_view

CORNERS = tuple((x, y) for x, y in (STANDARD_BOARD.calibration_mm / 500 + 0.5).round(5).tolist())
SEEN = Sighting("20", (0.0, -50.0), 0.9, 5.0, "1")
VISITS, PICTURES_A_GAME = 10, 2


def milliseconds(action: Callable[[int], object], repeats: int = 21) -> str:
    """The median of the processor's time, which other programs disturb less than the clock's."""
    times = []
    for number in range(repeats):
        start = time.process_time()
        action(number)
        times.append(time.process_time() - start)
    return f"{1000 * statistics.median(times):.1f} ms"


def label(folder: Path, photos: int) -> None:
    rows = {str(n): {"img_folder": "", "img_name": f"{n}.jpg", "xy": CORNERS} for n in range(photos)}
    (folder / "labels.json").write_text(json.dumps(rows))
    for number in range(photos):
        (folder / f"{number}.jpg").touch()
    labelling = Labelling(folder, Detector.load(STARTER))
    ids, edit = list(labelling.paths), Edit(xy=[*CORNERS, (0.5, 0.4)], revision=0, confirmed=True)
    print(f"A save with {photos} photos:", milliseconds(lambda n: labelling.save(ids[n], edit, "tab")))


def add_game(session: Session, number: int) -> None:
    moves, darts = list[Move](), list[int]()
    for visit in range(VISITS):
        darts = [session.store.new_id() for _ in range(3)]
        moves += [*(Add(visit, visit % 2, Dart(dart, "20", SEEN)) for dart in darts), Pass(visit % 2)]
    session.store.put_game(Game(number, "", Rules("x01"), ("Ann", "Bob"), tuple(moves)))
    session.store.change(game=number)
    for _ in range(PICTURES_A_GAME):
        new = session.store.new_id()
        session.photos.save(Picture(new, new, number, VISITS - 1, 0, CORNERS, tuple(darts), "train"), b"")


def play(home: Path, games: int) -> None:
    with closing(Session(home, [], Detector.load)) as session:
        for number in range(1, games + 1):
            add_game(session, number)
    print(f"Opening {games} games:", milliseconds(lambda _: Session(home, [], Detector.load).close(), 1))
    with closing(Session(home, [], Detector.load)) as session:
        last = {
            "game": games,
            "dart": max(session.referee.game.darts),
            "picture": max(session.store.pictures),
        }
        cost = milliseconds(lambda n: CorrectDart.model_validate(last | {"board_mm": (n, -60)}).run(session))
        print(f"A correction with {len(session.photos.rows)} pictures:", cost)
        print(f"History with {games} games:", milliseconds(lambda _: json.dumps(history_view(session, 100))))


def main() -> None:
    for measure, size in (label, 50), (label, 5000), (play, 20), (play, 2000):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)


if __name__ == "__main__":
    main()
