"""`dartlit.Follower`."""

import math

from dartlit.inference.follow.events import Event
from dartlit.inference.follow.tracker import Tracker
from dartlit.inference.scorer import Scorer


class Follower:
    """Turns the frames of one board's cameras into the events of `dartlit follow`."""

    def __init__(self, scorer: Scorer | None = None, cameras: int = 1) -> None:
        """The default is the starter."""
        if cameras < 1:
            raise ValueError(f"expected at least one camera, got {cameras}")
        self._tracker, self._frame, self._time = (
            Tracker((scorer or Scorer.load())._model, cameras),
            -1,
            -math.inf,
        )

    def feed(self, *frames: object, time: float | None) -> list[Event]:
        """Takes a frame of each camera, as `Scorer.score` takes an image, or None where it has no new one.

        `time` is in seconds, from any start. With None, each frame is a still: a picture that has settled.
        """
        if len(frames) != len(self._tracker.watchers):
            raise ValueError(
                f"expected a frame for each of {len(self._tracker.watchers)} cameras, got {len(frames)}"
            )
        if time is not None:
            if not self._time <= time < math.inf:
                raise ValueError(f"time must be finite and never go back, got {time} after {self._time}")
            self._time = time
        self._frame += frames[0] is not None
        return self._tracker.feed(frames, {"frame": max(self._frame, 0), "time": time})
