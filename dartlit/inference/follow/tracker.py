"""Decides when the cameras are looked at, and turns what they see into events."""

from collections.abc import Sequence

import numpy as np

from dartlit.domain.board import STANDARD_BOARD, Board
from dartlit.domain.framing import WHOLE, Box
from dartlit.domain.orientation import Turn
from dartlit.domain.visits import Visits
from dartlit.inference.detector import Detector
from dartlit.inference.difference import thumbnail
from dartlit.inference.follow.events import BoardEvent, Event, When, event_of
from dartlit.inference.follow.motion import MotionGate
from dartlit.inference.follow.placement import Placement, median_board
from dartlit.inference.follow.state import BoardView, CameraState, FollowerState
from dartlit.inference.follow.watcher import Watcher
from dartlit.inference.record import geometry_of
from dartlit.media.photo import as_photo, grey_of

# How long a camera that has settled waits for the others, and when one that is silent counts as unplugged.
_WAIT_SECONDS, _SILENT_SECONDS = 0.35, 1.5
# Searching a whole frame for a board takes up to a second.
_SEARCH_SECONDS = 1.0
# As a share of the board's width: a smaller move is no news.
_MOVED = 0.01


class _Feed:
    """One camera's latest frame, and whether it calls for a look."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher, self.gate = watcher, MotionGate(watcher.motion_mask())
        self.frame: object = None
        self.time = self._looked_at = -np.inf
        self._window: Box = WHOLE

    def take(self, frame: object, time: float) -> None:
        self.frame, self.time = frame, time
        self.gate.feed(thumbnail(grey_of(frame), self._window), time)

    def is_due(self, time: float) -> bool:
        lost = self.watcher.placement is None
        if lost and time - self._looked_at < _SEARCH_SECONDS:
            return False
        return self.gate.changed or (self.gate.settled and self.watcher.is_overdue(time))

    def mark_seen(self, time: float) -> None:
        placement, self._looked_at = self.watcher.placement, time
        if placement and placement.window != self._window:
            self._window, self.gate = placement.window, MotionGate(self.watcher.motion_mask())
            self.take(self.frame, time)
        self.gate.mark_seen(time)


class Tracker:
    def __init__(self, model: Detector, cameras: int) -> None:
        self.watchers, self.visits = [Watcher(model, camera) for camera in range(cameras)], Visits()
        self._feeds = [_Feed(watcher) for watcher in self.watchers]
        self._announced: dict[int, Placement] = {}
        self._due_since: float | None = None
        self._frame = 0
        self._latest: dict[int, object] = {}

    @property
    def model(self) -> Detector:
        return self.watchers[0].model

    @property
    def board(self) -> Board:
        """The one that the model was told of, or the one that most cameras measure."""
        measured = [watcher.placement.board for watcher in self.watchers if watcher.placement]
        return self.model.board or median_board(measured or [STANDARD_BOARD])

    def state(self) -> FollowerState:
        return FollowerState(tuple(map(self._state_of, self.watchers)), len(self.visits.throws), self.board)

    def set_twenty(self, camera: int, degrees: float | None) -> None:
        """Says which way the 20 is in one camera's frames. With None, its numerals are read again."""
        watcher, model = self.watchers[camera], self.model.with_twenty(degrees)
        if camera in self._latest:
            watcher.reorient(model, as_photo(self._latest[camera]))
            self._feeds[camera].gate.forget()
        else:
            watcher.model = model

    def turn_board(self, camera: int, turn: Turn) -> None:
        """Moves the 20 of a board that has been found. It stays there until the numerals can be read."""
        watcher = self.watchers[camera]
        watcher.model = watcher.model.with_twenty(None)
        watcher.placement = watcher.placement and watcher.placement.turned(turn)
        self._feeds[camera].gate.forget()
        if len(self.watchers) == 1:
            for throw in self.visits.throws:
                throw.xy_mm = turn.of_places(throw.xy_mm)

    def feed(self, frames: Sequence[object], when: When) -> list[Event]:
        """A frame is None where its camera has no new one."""
        self._latest |= {camera: frame for camera, frame in enumerate(frames) if frame is not None}
        time = when["time"]
        if time is None:
            return self._look({camera: own for camera, own in enumerate(frames) if own is not None}, [], when)
        events = self._catch_up(time)
        for feed, frame in zip(self._feeds, frames, strict=True):
            if frame is not None:
                feed.take(frame, time)
        self._frame = when["frame"]
        return events + self._look_if_due(time)

    def _catch_up(self, time: float) -> list[Event]:
        """A picture that stays has settled, even if no frame says so."""
        events = []
        for feed in sorted(self._feeds, key=lambda feed: feed.gate.overdue_at):
            if not feed.gate.settled and feed.frame is not None and (at := feed.gate.overdue_at) < time:
                feed.gate.wait(at)
                events += self._look_if_due(at)
        if self._due_since is not None and self._due_since + _WAIT_SECONDS < time:
            events += self._look_if_due(self._due_since + _WAIT_SECONDS)
        return events

    def _look_if_due(self, time: float) -> list[Event]:
        live = [feed for feed in self._feeds if time - feed.time < _SILENT_SECONDS]
        due = [feed for feed in live if feed.is_due(time)]
        if not due:
            self._due_since = None
            return []
        self._due_since = time if self._due_since is None else self._due_since
        awaited = [feed for feed in live if feed not in due and feed.watcher.placement]
        if awaited and time < self._due_since + _WAIT_SECONDS:
            return []
        quiet = [feed.watcher for feed in awaited if feed.gate.settled]
        when = When(frame=self._frame, time=round(time, 3))
        events = self._look({feed.watcher.camera: feed.frame for feed in due}, quiet, when)
        for feed in due:
            feed.mark_seen(time)
        self._due_since = None
        return events

    def _state_of(self, watcher: Watcher) -> CameraState:
        placement, seen = watcher.placement, watcher.unchanged()
        if placement is None or watcher.before is None:
            return CameraState()
        in_frames = placement.calibration_px, placement.size, placement.warnings
        is_up_to_date = seen is not None and all(
            watcher.camera in throw.witnesses and seen.standing.get(throw.serial, True)
            for throw in self.visits.throws
        )
        board = BoardView(*in_frames, watcher.before, placement.projection)
        return CameraState(board, watcher.blocked_since is not None, is_up_to_date)

    def _look(self, frames: dict[int, object], quiet: list[Watcher], when: When) -> list[Event]:
        photos = {camera: as_photo(frame, self.model.manifest.input.size) for camera, frame in frames.items()}
        seen = {watcher.camera: watcher.unchanged() for watcher in quiet}
        for camera, photo in photos.items():
            gate = self._feeds[camera].gate
            if observed := self.watchers[camera].observe(photo, when["time"], self.visits.throws):
                seen[camera] = observed._replace(was_touched=gate.was_touched or when["time"] is None)
                gate.was_touched = False
        happened = self.visits.update({camera: own for camera, own in seen.items() if own is not None})
        events: list[Event] = []
        for camera in photos:
            self.watchers[camera].remember(self.visits.throws)
            events += self._board_news(camera, when)
        return events + [event_of(own, when, self.board) for own in happened]

    def _board_news(self, camera: int, when: When) -> list[Event]:
        now, told = self.watchers[camera].placement, self._announced.get(camera)
        if now is None:
            return []
        points = now.calibration_px
        if (
            told
            and told.warnings == now.warnings
            and (told.board == STANDARD_BOARD) == (now.board == STANDARD_BOARD)
            and np.abs(points - told.calibration_px).max() < _MOVED * np.ptp(points, axis=0).max()
        ):
            return []
        self._announced[camera] = now
        event = BoardEvent(
            event="board",
            **when,
            camera=camera,
            calibration=points.round(3).tolist(),
            warnings=list(now.warnings),
            **geometry_of(now.projection),
        )
        return [event]
