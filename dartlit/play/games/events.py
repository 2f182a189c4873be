"""The events that other programs subscribe to. Their ids go on across restarts."""

import json
import threading
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import takewhile

KEPT_EVENTS = 10_000


class EventLog:
    """Each event is an id and its JSON. Any thread may read."""

    def __init__(self, stored: Iterable[tuple[int, str]]) -> None:
        self._events, self._news = deque(stored, KEPT_EVENTS), threading.Condition()
        self.unpublished: list[tuple[int, str]] = []
        self.last = self._events[-1][0] if self._events else 0

    def add(self, event: Mapping[str, object]) -> None:
        self.unpublished.append((self.last + len(self.unpublished) + 1, json.dumps(event)))

    def publish(self) -> None:
        with self._news:
            self._events += self.unpublished
            self.last, self.unpublished = self.last + len(self.unpublished), []
            self._news.notify_all()

    def after(self, number: int, wait_seconds: float = 0) -> list[tuple[int, str]]:
        with self._news:
            self._news.wait_for(lambda: self.last > number, wait_seconds)
            return list(takewhile(lambda event: event[0] > number, reversed(self._events)))[::-1]
