"""The chosen cameras, followed in a thread of their own."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import fit_homography, project
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.inference.follow.drawing import draw_camera
from dartlit.inference.follow.events import Event
from dartlit.inference.follow.sources import Step
from dartlit.inference.follow.tracker import Tracker
from dartlit.inference.see import see
from dartlit.media.photo import Photo, as_photo
from dartlit.play.cameras.advice import NO_PICTURE, Advice, advise
from dartlit.play.cameras.inputs import open_inputs

_ADVICE_SECONDS, _SILENT_SECONDS = 0.5, 4.0

logger = logging.getLogger(__name__)


class Crop(NamedTuple):
    camera: int
    image: Pixels
    calibration: Floats


class Settled(NamedTuple):
    """The board as the cameras last saw it at rest."""

    crops: list[Crop]
    throws: int  # the latest, which stand in it
    # False while darts from before the cameras began may be in it.
    all_known: bool


class Rig:
    """`report` is called from its thread, without its lock."""

    def __init__(
        self,
        names: Sequence[str],
        model: Detector,
        twenties: Mapping[str, float],
        report: Callable[[list[Event], Settled], None],
    ) -> None:
        self.inputs, self._report, self._twenties = open_inputs(names), report, dict(twenties)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._frames: list[object] = [None] * len(names)
        self._arrivals, self._advised_at = [-np.inf] * len(names), -np.inf
        self.advice = [[NO_PICTURE] for _ in names]
        self.settled = Settled([], 0, False)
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

    def has_board(self, camera: int) -> bool:
        return self._state.cameras[camera].board is not None

    def point_at_twenty(self, camera: int, place: tuple[float, float] | None) -> float | None:
        """`place` is in fractions of the frame, and None goes back to the numerals. Returns the direction."""
        with self._lock:
            name, degrees = self.inputs.names[camera], None
            self._twenties.pop(name, None)
            if place and (board := self._state.cameras[camera].board):
                to_px = fit_homography(self._model.manifest.board.calibration_mm, board.calibration_px)
                right, down = np.multiply(place, board.frame_size) - project(to_px, np.zeros(2))
                degrees = self._twenties[name] = float(np.degrees(np.arctan2(right, -down)))
            self._tracker.set_twenty(camera, degrees)
            return degrees

    def preview(self, camera: int) -> Pixels | None:
        with self._lock:
            frame = self._frames[camera]
            return None if frame is None else draw_camera(self._tracker, camera, frame)

    def _track_with(self, model: Detector) -> None:
        self._model, self._tracker = model, Tracker(model, len(self._frames))
        for camera, name in enumerate(self.inputs.names):
            if name in self._twenties:
                self._tracker.set_twenty(camera, self._twenties[name])
        self._state = self._tracker.state()
        self._began_empty: dict[int, bool] = {}

    def _run(self) -> None:
        for step in self.inputs.steps():
            if self._closed.is_set():
                return
            try:
                with self._lock:
                    events = self._take(step) if step else []
                    self._advise()
                if events:
                    self._report(events, self.settled)
            except Exception as error:  # one bad frame must not end the scoring for good
                logger.error("error: %s", error, exc_info=not isinstance(error, DartlitError))

    def _take(self, step: Step) -> list[Event]:
        if self._next_model and not self._state.darts:
            model, self._next_model = self._next_model, None
            self._track_with(model)
        for camera, frame in enumerate(step.frames):
            if frame is not None:
                self._frames[camera], self._arrivals[camera] = frame, time.monotonic()
        events, self._state = self._tracker.feed(*step), self._tracker.state()
        crops = [
            Crop(camera, seen.board.crop, seen.board.projection.calibration)
            for camera, seen in enumerate(self._state.cameras)
            if seen.board and seen.is_up_to_date
        ]
        for camera, image, _ in crops:
            if camera not in self._began_empty:
                # The darts of a first still are throws.
                is_still = step.when["time"] is None
                self._began_empty[camera] = is_still or not len(
                    see(self._model, Photo(image, len(image)), cropped=True).prediction.tips
                )
        if any(event["event"] == "takeout" for event in events):
            self._began_empty = dict.fromkeys(range(len(self._frames)), True)
        self.settled = Settled(crops, self._state.darts, all(self._began_empty.values()))
        return events

    def _advise(self) -> None:
        if time.monotonic() - self._advised_at >= _ADVICE_SECONDS:
            self._advised_at = time.monotonic()
            self.advice = [self._advice_for(camera) for camera in range(len(self._frames))]

    def _advice_for(self, camera: int) -> list[Advice]:
        if time.monotonic() - self._arrivals[camera] > _SILENT_SECONDS:
            return [NO_PICTURE]
        seen = self._state.cameras[camera]
        return advise(seen, seen.board.crop if seen.board else as_photo(self._frames[camera]).pixels)
