"""A home that is being played in. Every change goes through `changing`, one at a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.follow.events import Event
from dartlit.media.cameras import shown_name
from dartlit.play.cameras.inputs import BROWSER, DEMO, devices, is_recording, title_of
from dartlit.play.cameras.rig import Rig, Settled
from dartlit.play.games.feed import Feed
from dartlit.play.games.referee import Referee, RefusedError
from dartlit.play.games.store import STORE_FILE, Store
from dartlit.play.learning.models import Models
from dartlit.play.learning.pictures import PHOTOS, Pictures


@contextmanager
def claiming(home: Path) -> Iterator[None]:
    if (home / PHOTOS / "labels.json").exists() and not (home / STORE_FILE).exists():
        raise DartlitError(f"playing would overwrite {home / PHOTOS / 'labels.json'}: name another --home")
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(home / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise DartlitError(f"another dartlit play has {home}: stop it, or name another --home") from error
    except OSError as error:
        raise DartlitError(f"cannot use {home} as a home: {error.strerror}") from error
    with lock:
        yield


class Session:
    def __init__(
        self, home: Path, sources: Sequence[str], load: Callable[[Path], Detector], given: Path | None = None
    ) -> None:
        """`sources` and the model `given` are those of the command line."""
        self.lock, self._choosing, self.version = threading.RLock(), threading.Lock(), 0
        self.store, self.feed = Store(home / STORE_FILE), Feed()
        self.models = Models(home / "models", self.store, load, given)
        self.pictures = Pictures(home / PHOTOS, self.store, self.models.in_use.manifest.board)
        self.referee = Referee(self.store, self.feed)
        # An address may hold a password, so pages know a source by its place on the command line.
        self._sources = {f"source:{index}": name for index, name in enumerate(sources)}
        self.cameras: list[str] = []
        self.rig: Rig | None = None
        # The game and the id of each dart that the cameras have reported since the last takeout.
        self._in_board: list[tuple[int, int]] = []

    def start(self) -> None:
        remembered = [own for own in self.store.settings.cameras if self._is_offered(own)]
        self.choose_cameras(list(self._sources) or remembered)

    def close(self) -> None:
        self.models.cancel()
        if self.rig:
            self.rig.close()
        with self.lock:
            self.store.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            try:
                yield
            finally:
                self.store.commit()
                self.pictures.update()
                self.store.commit()
                self.version += 1

    def offered(self) -> dict[str, str]:
        """Titles by id. Browsers offer their own cameras."""
        named = {key: title_of(name) for key, name in self._sources.items()}
        return named | {key: title for key, title in devices().items() if key not in self._sources.values()}

    def choose_cameras(self, chosen: Sequence[str]) -> None:
        """A recording that is chosen again plays from its start."""
        if not all(map(self._is_offered, chosen)) or len(set(chosen)) < len(chosen):
            raise RefusedError("There is no such camera.")
        names = [self._sources.get(key, key) for key in chosen]
        if len({"demo" if name == DEMO else is_recording(name) for name in names}) > 1:
            raise RefusedError("A recording or the demo can't be used together with a camera.")
        # Not under the lock, which the old rig's thread may be waiting for.
        with self._choosing:
            if self.rig:
                self.rig.close()
            with self.changing():
                stored = dict(self.store.settings.twenties)
                twenties = {name: stored[key] for name in names if (key := shown_name(name)) in stored}
                self.cameras, self._in_board = list(chosen), []
                self.rig = Rig(names, self.models.in_use, twenties, self._hear) if names else None
                if not self._sources:
                    self.store.change(cameras=tuple(key for key in chosen if key != DEMO))
                if self.rig:
                    self.rig.start()

    def point_at_twenty(self, camera: int, place: tuple[float, float] | None) -> None:
        if not (self.rig and camera < len(self.cameras) and self.rig.has_board(camera)):
            raise RefusedError("That camera has not found a board.")
        twenties, name = dict(self.store.settings.twenties), shown_name(self.rig.inputs.names[camera])
        twenties.pop(name, None)
        if (degrees := self.rig.point_at_twenty(camera, place)) is not None:
            twenties[name] = degrees
        self.store.change(twenties=tuple(twenties.items()))

    def has_twenty(self, camera: int) -> bool:
        name = self.rig and shown_name(self.rig.inputs.names[camera])
        return name in dict(self.store.settings.twenties)

    def take_picture(self) -> None:
        """For a person to place a missed dart on."""
        if self.rig:
            self._keep(self.rig.settled, asked_for=True)

    def use_model(self, name: str) -> None:
        self.models.use(name)
        if self.rig:
            self.rig.use(self.models.in_use)

    def improve(self) -> None:
        self.models.improve(
            self.pictures.folder, list(self.pictures.rows.values()), self.changing, self.use_model
        )

    def _is_offered(self, key: str) -> bool:
        return key == DEMO or key.startswith(BROWSER) or key in self.offered()

    def _hear(self, events: list[Event], settled: Settled) -> None:
        with self.changing():
            for event in events:
                self.feed.publish(event)
                if event["event"] == "takeout":
                    self._in_board = []
                    self.referee.see_takeout()
                elif event["event"] == "throw":
                    dart = self.referee.see_throw(event)
                    self._in_board.append((self.referee.game.id, dart))
            if any(event["event"] == "throw" for event in events):
                self._keep(settled)

    def _keep(self, settled: Settled, asked_for: bool = False) -> None:
        game = self.referee.game
        all_known = settled.all_known and [own for own, _ in self._in_board] == [game.id] * settled.throws
        # The demo's board is not the user's.
        fit = all_known and DEMO not in self.cameras
        self.pictures.add(game, settled.crops, tuple(dart for _, dart in self._in_board), fit, asked_for)
