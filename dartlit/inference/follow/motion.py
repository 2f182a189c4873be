"""Whether a camera's picture moves, and whether it has changed. This is all the work on most frames."""

from collections import deque

import cv2

from dartlit.domain.arrays import Pixels
from dartlit.inference.difference import Thumbnail, differing

_STILL_SECONDS = 0.12
# A picture that never settles, such as that of a camera held by hand, is looked at this often.
_PATIENCE_SECONDS = 2.0
# Some streams send frames only while the picture moves. It has stopped once so many are overdue.
_OVERDUE_FRAMES, _MOST_OVERDUE_SECONDS, _RECENT_FRAMES = 2.5, 1.0, 40
# Of the watched pixels. A hand moves more between two frames than a dart does.
_HAND_SHARE = 0.02


class MotionGate:
    def __init__(self, watched: Pixels) -> None:
        """`watched` masks the thumbnails."""
        self._watched = watched
        self._still: Thumbnail | None = None
        self._seen: Thumbnail | None = None
        self._latest: Thumbnail | None = None
        self._still_since = self._calm_at = self._fed_at = 0.0
        self._intervals = deque[float](maxlen=_RECENT_FRAMES)
        self.settled = self.changed = False
        # Whether something as large as a hand has moved since the last look.
        self.was_touched = False

    @property
    def overdue_at(self) -> float:
        """When the latest frame counts as settled, if no other has come by then."""
        interval = sorted(self._intervals)[len(self._intervals) // 4] if self._intervals else 0.0
        return self._fed_at + min(max(_OVERDUE_FRAMES * interval, _STILL_SECONDS), _MOST_OVERDUE_SECONDS)

    def feed(self, thumb: Thumbnail, time: float) -> None:
        if self._still is None:
            self._still, self._still_since, self._calm_at = thumb, time, time
        else:
            self._intervals.append(time - self._fed_at)
            if moved := len(differing(thumb, self._still, self._watched)):
                self._still, self._still_since = thumb, time
                self.was_touched |= moved > _HAND_SHARE * cv2.countNonZero(self._watched)
        self._latest, self._fed_at = thumb, time
        self._judge(time, time - self._still_since >= _STILL_SECONDS)

    def wait(self, time: float) -> None:
        """No frame has come."""
        if not self.settled and time >= self.overdue_at:
            self._judge(time, is_still=True)

    def mark_seen(self, time: float) -> None:
        self._seen, self._calm_at, self.changed = self._latest, time, False

    def forget(self) -> None:
        """The picture counts as changed, once it has settled."""
        self._seen, self.changed = None, self.settled

    def _judge(self, time: float, is_still: bool) -> None:
        if self._latest is None:
            return
        self.settled = is_still or time - self._calm_at >= _PATIENCE_SECONDS
        self.changed = self.settled and (
            self._seen is None or len(differing(self._latest, self._seen, self._watched)) > 0
        )
        if is_still or (self.settled and not self.changed):
            self._calm_at = time
