"""Posts each event to the addresses of `--webhook`, in order. Each has a thread, so none delays a dart."""

import http.client
import logging
import threading
from base64 import b64encode
from contextlib import closing
from urllib.parse import quote, unquote_to_bytes, urlsplit, urlunsplit

from dartlit.play.games.events import EventLog

_TIMEOUT_SECONDS, _RETRY_SECONDS, _POLL_SECONDS, _LAST_SECONDS = 10.0, 1.0, 0.2, 2.0
_CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}

logger = logging.getLogger(__name__)


def is_webhook_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in _CONNECTIONS and parts.port != 0 and host.split() == [host]
    except ValueError:
        return False


class Webhook:
    """Events wait while nothing listens. One that has been sent is never sent again, whatever the answer."""

    def __init__(self, address: str, events: EventLog) -> None:
        self._parts, self._events, self._sent = urlsplit(address), events, events.last
        # The rest of an address may be a secret.
        self._host = self._parts.netloc.rpartition("@")[2]
        self._closing, self._problem = threading.Event(), ""
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_LAST_SECONDS)
        if unsent := self._events.last - self._sent:
            logger.warning("Warning: the webhook at %s did not get the last %d events", self._host, unsent)

    def _run(self) -> None:
        while not self._closing.is_set() or self._sent < self._events.last:
            for number, body in self._events.after(self._sent, _POLL_SECONDS):
                while not self._post(number, body):
                    if self._closing.wait(_RETRY_SECONDS):
                        return
                self._sent = number

    def _post(self, number: int, body: str) -> bool:
        """Returns whether the listener was reached."""
        parts, headers = self._parts, {"Content-Type": "application/json", "Dartlit-Event-Id": str(number)}
        if parts.username is not None:
            login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
            headers["Authorization"] = f"Basic {b64encode(login).decode()}"
        path = quote(urlunsplit(("", "", parts.path or "/", parts.query, "")), "%/?&=:@+,;!$'()*")
        is_reached, problem = False, ""
        with closing(_CONNECTIONS[parts.scheme](self._host, timeout=_TIMEOUT_SECONDS)) as connection:
            try:
                connection.connect()
                is_reached = True
                connection.request("POST", path, body.encode(), headers)
                if (status := connection.getresponse().status) >= http.client.MULTIPLE_CHOICES:
                    problem = f"answers with status {status}"
            except (OSError, http.client.HTTPException) as error:
                problem = "does not answer" if is_reached else f"cannot be reached ({error}). Its events wait"
        if problem and problem != self._problem:
            logger.warning("Warning: the webhook at %s %s", self._host, problem)
        self._problem = problem
        return is_reached
