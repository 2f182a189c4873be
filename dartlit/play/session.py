"""A home that is being played in. Every change goes through `changing`, one at a time."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dartlit.domain.board import Board, board_named
from dartlit.domain.games.game import Game
from dartlit.inference.detector import Detector
from dartlit.media.cameras import lasting_sources, shown_name
from dartlit.media.fingerprint import fingerprint
from dartlit.play.camera_scoring import CameraScoring
from dartlit.play.cameras import inputs
from dartlit.play.cameras.inputs import BROWSER, DEMO, LiveCameras, Recordings
from dartlit.play.cameras.rig import Rig
from dartlit.play.games.history import History
from dartlit.play.games.referee import Referee
from dartlit.play.games.store import Store
from dartlit.play.home import DATABASE, MODELS, PHOTOS, SETS, UPLOADS
from dartlit.play.learning.brought import BroughtSets, Uploads
from dartlit.play.learning.coach import Coach
from dartlit.play.learning.models import Models
from dartlit.play.learning.photo_set import PhotoSet
from dartlit.play.learning.pictures import Pictures
from dartlit.play.refusals import RefusedError

logger = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        home: Path,
        sources: Sequence[str],
        load: Callable[[Path], Detector],
        given: Path | None = None,
        on_cpu: bool = True,
    ) -> None:
        """`sources` and the model `given` are those of the command line."""
        self.lock, self._choosing, self.version = threading.RLock(), threading.Lock(), 0
        self.store = Store(home / DATABASE)
        self.models = Models(home / MODELS, self.store, load, given, on_cpu)
        self.sets, self.uploads = BroughtSets(home / SETS, self.store), Uploads(home / UPLOADS)
        self.photos = PhotoSet(home / PHOTOS, self.store, self.models.in_use.manifest.board)
        self.pictures, self.history = Pictures(self.photos, self.store), History(self.store.games.values())
        self.referee = Referee(self.store, self._on_game_change)
        # An address may hold a password, so pages know a source by its place on the command line.
        self._sources = {f"source:{index}": name for index, name in enumerate(lasting_sources(sources))}
        self.cameras: list[str] = []
        self._before_demo: list[str] = []
        self.rig: Rig | None = None
        self.scoring, self.coach = CameraScoring(self, []), Coach(self)
        self.save()

    @property
    def model(self) -> Detector:
        """A board that the command line or the model names comes before the one chosen on the page."""
        model, name = self.models.in_use, self.store.settings.board
        return model.with_board(board_named(name)) if name and not model.board else model

    @property
    def board(self) -> Board:
        """On which darts are scored."""
        return (self.rig and self.rig.measured_board) or self.model.board or self.model.manifest.board

    def start(self) -> None:
        with self.changing():
            # Earlier releases stored a device by a number, which may change at the next boot.
            settings = self.store.settings
            twenties = tuple((*lasting_sources([name]), twenty) for name, twenty in settings.twenties)
            self.store.change(cameras=tuple(lasting_sources(settings.cameras)), twenties=twenties)
        remembered = [key for key in self.store.settings.cameras if self._is_offered(key)]
        self._open_cameras(list(self._sources) or remembered)
        self.coach.start()

    def close(self) -> None:
        self.coach.close()
        if self.rig:
            self.rig.close()
        with self.lock:
            self.save()
            if self.photos.unsaved:
                logger.warning("Warning: %d of the pictures could not be saved", self.photos.unsaved)
            self.store.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            try:
                yield
            finally:
                self.save()
                self.version += 1

    def save(self) -> None:
        # The game first: the labels can be made again from it.
        self.store.commit()
        self.photos.sync()
        self.store.commit()

    def offered(self) -> dict[str, str]:
        """Titles by id. Browsers offer their own cameras."""
        named = {key: inputs.title_of(name) for key, name in self._sources.items()}
        taken = set(map(shown_name, self._sources.values()))
        return named | {key: title for key, title in inputs.devices().items() if key not in taken}

    def choose_cameras(self, chosen: Sequence[str]) -> None:
        """Choosing none during the demo goes back to those that were in use before it."""
        if not all(map(self._is_offered, chosen)) or len(set(chosen)) < len(chosen):
            raise RefusedError("There is no such camera.")
        names = [self._sources.get(key, key) for key in chosen]
        if len({DEMO if name == DEMO else inputs.is_recording(name) for name in names}) > 1:
            raise RefusedError("A recording or the demo can't be used together with a camera.")
        if self.referee.is_demo and not chosen:
            self._open_cameras(self._before_demo)
            return
        with self.changing():
            if DEMO not in self.cameras:
                self._before_demo = self.cameras
            if not self._sources and DEMO not in chosen:
                self.store.change(cameras=tuple(chosen))
        self._open_cameras(chosen)

    def replay(self) -> None:
        """Plays the recording from its start, into a game that it has not been scored in."""
        if not (self.rig and self.rig.has_ended):
            raise RefusedError("No recording has ended.")
        with self.changing():
            if (game := self.referee.current) and self.scoring.recording in dict(game.recordings):
                self.referee.start(game.rules, game.players)
        self._open_cameras(self.cameras)

    def watch_open_visit(self) -> None:
        """After a change of game or of cameras, whose follower knows nothing of the darts in the board."""
        if self.rig:
            self.rig.earlier_darts.scored = self.scoring.open_visit()

    def use_model(self, name: str) -> None:
        self.models.use(name)
        if self.rig:
            self.rig.use(self.model)

    def name_board(self, name: str | None) -> None:
        self.store.change(board=name)
        if self.rig:
            self.rig.use(self.model)

    def _open_cameras(self, chosen: Sequence[str]) -> None:
        names = [self._sources.get(key, key) for key in chosen]
        recording = fingerprint(names) if any(map(inputs.is_recording, names)) else None
        with self._choosing:
            # Not under the lock, which the old rig's thread may be waiting for.
            if self.rig:
                self.rig.close()
            with self.changing():
                self.referee.end_demo()
                if DEMO in chosen:
                    self.referee.start_demo()
                self.cameras, self.rig = list(chosen), None
                if names:
                    self._start_rig(names, recording)

    def _start_rig(self, names: list[str], recording: str | None) -> None:
        shown, stored = list(map(shown_name, names)), dict(self.store.settings.twenties)
        twenties = {camera: stored[name] for camera, name in enumerate(shown) if name in stored}
        self.scoring = CameraScoring(self, shown, recording)
        cameras = Recordings(names, self.scoring.scored_frames) if recording else LiveCameras(names)
        self.rig = Rig(cameras, self.model, twenties, self.scoring)
        # A recording that goes on where it stopped shows its own darts arrive again.
        if not self.scoring.scored_frames:
            self.watch_open_visit()
        self.rig.start()

    def _is_offered(self, key: str) -> bool:
        return key == DEMO or key.startswith(BROWSER) or key in self.offered()

    def _on_game_change(self, game: Game, visits: list[int]) -> None:
        self.history.update(game)
        self.pictures.relabel(game, visits)
