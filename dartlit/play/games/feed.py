"""The events that other programs subscribe to."""

import threading
from collections import deque
from collections.abc import Mapping

_KEPT = 1000


class Feed:
    def __init__(self) -> None:
        self._events = deque[tuple[int, Mapping[str, object]]](maxlen=_KEPT)
        self._lock = threading.Lock()
        self.last = 0

    def publish(self, event: Mapping[str, object]) -> None:
        with self._lock:
            self.last += 1
            self._events.append((self.last, event))

    def after(self, number: int) -> list[tuple[int, Mapping[str, object]]]:
        with self._lock:
            return [own for own in self._events if own[0] > number] if number < self.last else []
