"""The chosen cameras, followed in a thread of their own."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import Board
from dartlit.domain.orientation import Turn
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.follow.crops import Crop, crops_of
from dartlit.inference.follow.drawing import draw_camera
from dartlit.inference.follow.events import Event
from dartlit.inference.follow.sources import Step
from dartlit.inference.follow.state import BoardView
from dartlit.inference.follow.tracker import Tracker
from dartlit.inference.see import see
from dartlit.media.photo import Photo, as_photo
from dartlit.play.cameras.advice import Adviser
from dartlit.play.cameras.earlier_darts import EarlierDarts
from dartlit.play.cameras.inputs import LiveCameras, Recordings
from dartlit.play.cameras.twenty import read_twenty, turn_to, twenty_of
from dartlit.play.games.records import Twenty
from dartlit.play.refusals import RefusedError

logger = logging.getLogger(__name__)


class Settled(NamedTuple):
    """The board as the cameras last saw it at rest."""

    crops: list[Crop]
    throws: int  # the latest, which stand in it
    may_hold_other_darts: bool = False


class Listener(Protocol):
    def on_events(self, events: list[Event], settled: Settled, frames: int) -> None:
        """`frames` counts those that have been followed."""

    def on_earlier_darts_pulled(self) -> None: ...

    def on_began_empty(self) -> None:
        """What seemed to be darts in the first picture were none."""

    def on_turn(self, turn: Turn) -> None:
        """A camera's 20 has turned out to be elsewhere."""

    def on_twenty(self, camera: int, twenty: Twenty | None) -> None: ...


class Rig:
    """It calls its listener with its lock held. So only `use` may be called with the listener's lock held."""

    def __init__(
        self,
        inputs: LiveCameras | Recordings,
        model: Detector,
        twenties: Mapping[int, Twenty],
        listener: Listener,
    ) -> None:
        self.inputs, self.twenties, self._listener = inputs, dict(twenties), listener
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._frames: list[object] = [None] * len(inputs.names)
        self._followed, self.has_ended = 0, False
        self.advisers = [Adviser() for _ in inputs.names]
        self.earlier_darts, self.settled = EarlierDarts(self._find_tips_mm), Settled([], 0)
        self._next_model: Detector | None = None
        self._track_with(model)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self.inputs.close()

    def use(self, model: Detector) -> None:
        """From the next time that the board is empty."""
        self._next_model = model

    @property
    def measured_board(self) -> Board | None:
        return self._state.board if any(seen.board for seen in self._state.cameras) else None

    def board(self, camera: int) -> BoardView | None:
        return self._state.cameras[camera].board if camera < len(self._frames) else None

    def preview(self, camera: int) -> Pixels | None:
        with self._lock:
            frame = self._frames[camera]
            return None if frame is None else draw_camera(self._tracker, camera, frame)

    def set_twenty(self, camera: int, turn_of: Callable[[BoardView], Turn]) -> None:
        with self._lock:
            board, read = self._read_numerals(camera)
            turn = turn_of(board)
            if read and turn_to(board, read) != turn:
                raise RefusedError("The board's numbers can be read clearly, and they say otherwise.")
            self._remember(camera, twenty_of(turn.of(board.calibration_px)))
            self._turn(camera, turn)
            self._advise(at_once=True)

    def read_numerals(self, camera: int) -> None:
        with self._lock:
            board, read = self._read_numerals(camera)
            if read is None:
                raise RefusedError("The numbers still can't be read, so the 20 stays where it is.")
            self._remember(camera, None)
            self._turn(camera, turn_to(board, read))
            self._tracker.set_twenty(camera, None)
            self._update_state()
            self._advise(at_once=True)

    def _read_numerals(self, camera: int) -> tuple[BoardView, Twenty | None]:
        if (board := self.board(camera)) is None:
            raise RefusedError("That camera has not found a board.")
        return board, read_twenty(board, as_photo(self._frames[camera]).pixels)

    def _remember(self, camera: int, twenty: Twenty | None, is_overruled: bool = False) -> None:
        others = {other: known for other, known in self.twenties.items() if other != camera}
        self.twenties = others | ({camera: twenty} if twenty else {})
        self.advisers[camera].is_twenty_overruled = is_overruled
        self._listener.on_twenty(camera, twenty)

    def _turn(self, camera: int, turn: Turn) -> None:
        self._tracker.turn_board(camera, turn)
        self._update_state()
        if turn != Turn():
            self._listener.on_turn(turn)

    def _track_with(self, model: Detector) -> None:
        self._model, self._tracker = model, Tracker(model, len(self._frames))
        for camera in self.twenties:
            self._tracker.set_twenty(camera, None)
        self._update_state()

    def _update_state(self) -> None:
        self._state = self._tracker.state()
        self.settled = Settled(crops_of(self._state), self._state.darts, self.earlier_darts.may_stand)

    def _run(self) -> None:
        for step in self.inputs.steps():
            if self._closed.is_set():
                return
            try:
                with self._lock:
                    if step:
                        self._follow(step)
                    self._advise()
            except Exception as error:  # one bad frame must not end the scoring for good
                logger.error("error: %s", error, exc_info=not isinstance(error, DartlitError))
        with self._lock:
            self.has_ended = True
            self._advise(at_once=True)

    def _follow(self, step: Step) -> None:
        if self._next_model and not self._state.darts:
            model, self._next_model = self._next_model, None
            self._track_with(model)
        self._followed += 1
        for camera, frame in enumerate(step.frames):
            if frame is not None:
                self._frames[camera], self.advisers[camera].arrived = frame, time.monotonic()
        earlier = [seen.board for seen in self._state.cameras]
        events = self._tracker.feed(*step)
        self._update_state()
        for camera, board in enumerate(earlier):
            self._notice_numerals(camera, board)
        if any(event["event"] == "takeout" for event in events):
            if self.earlier_darts.see_takeout(self.settled.crops):
                self._listener.on_began_empty()
        elif not self._state.darts and self.earlier_darts.look(self.settled.crops):
            self._listener.on_earlier_darts_pulled()
        self._update_state()
        if events:
            self._listener.on_events(events, self.settled, self._followed)
        for camera, twenty in self.twenties.items():
            if earlier[camera] is None and (board := self.board(camera)):
                self._turn(camera, turn_to(board, twenty))

    def _notice_numerals(self, camera: int, earlier: BoardView | None) -> None:
        """Once they are read, they overrule a guess and a person alike."""
        board = self.board(camera)
        if board is None or _is_unread(board) or (earlier and not _is_unread(earlier)):
            return
        if camera in self.twenties and turn_to(board, self.twenties[camera]) != Turn():
            self._remember(camera, None, is_overruled=True)
        if earlier and (turn := turn_to(earlier, twenty_of(board.calibration_px))) != Turn():
            self._listener.on_turn(turn)

    def _find_tips_mm(self, crop: Crop) -> Floats:
        found = see(self._model, Photo(crop.image, len(crop.image)), cropped=True)
        return crop.projection.to_board(found.prediction.tips)

    def _advise(self, at_once: bool = False) -> None:
        for camera, (adviser, seen) in enumerate(zip(self.advisers, self._state.cameras, strict=True)):
            adviser.update(seen, self._frames[camera], camera in self.twenties, not self.has_ended, at_once)


def _is_unread(board: BoardView) -> bool:
    return "numerals_unread" in board.warnings
