import json
import socket
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import pytest

from dartlit.play.web import webhooks
from dartlit.play.web.webhooks import Webhook, is_webhook_address
from tests.homes import visit
from tests.playing import serving, until
from tests.running import ROOT


@contextmanager
def listening(port=0, status=200, may_answer=None):
    """Gives its port, and a list of each request's path, headers and JSON."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(
                (self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            if may_answer:
                may_answer.wait()
            self.send_response_only(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, posts
        server.shutdown()


def kinds(posts):
    return [event["event"] for *_, event in posts]


@pytest.mark.parametrize("status", [200, 500])
def test_a_slow_listener_delays_no_dart_and_gets_each_event_once_in_order(session, status):
    may_answer = threading.Event()
    with listening(0, status, may_answer) as (port, posts):
        with closing(Webhook(f"http://me:p%40ss@127.0.0.1:{port}/é?a=1", session.store.events)):
            visit(session, 50)
            assert (session.referee.game.standing.leg.scores, len(until(lambda: posts))) == ([20], 1)
            may_answer.set()
            until(lambda: len(posts) >= 5)
        assert kinds(posts) == ["throw", "game", "dart", "takeout", "turn"]
    path, headers, _ = posts[-1]
    assert (path, headers["Dartlit-Event-Id"], headers["Authorization"]) == (
        "/%C3%A9?a=1",
        "5",
        "Basic bWU6cEBzcw==",
    )


def test_events_wait_for_a_listener_that_is_down(session):
    with socket.socket() as reserved, mock.patch.object(webhooks, "_RETRY_SECONDS", 0.05):
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with closing(Webhook(f"http://127.0.0.1:{port}/", session.store.events)) as webhook:
            visit(session, 50)
            until(lambda: webhook._problem)
            reserved.close()
            with listening(port) as (_, posts):
                until(lambda: len(posts) >= 5)
    assert kinds(posts) == ["throw", "game", "dart", "takeout", "turn"]


@pytest.mark.parametrize(
    "address", ["lights.local/x", "file:///etc/x", "http://", "http://a:b/", "http://a b/"]
)
def test_what_is_no_web_address_is_refused(address):
    assert not is_webhook_address(address)


def test_subscribers_miss_nothing_and_get_nothing_twice_across_a_kill(tmp_path):
    with listening() as (port, posts):
        hooks = [f"--webhook=http://127.0.0.1:{port}/{name}" for name in "ab"]
        with serving("play", "--home", tmp_path, *hooks) as served:
            served.do("start", rules={}, players=["Ann"])
            served.do("add", game=1, visit=0, segment="T20")
            until(lambda: len(posts) == 4)
        with serving("play", "--home", tmp_path, *hooks) as served:
            served.do("pass", game=1, visit=0)
            with served.open("/events", Last_Event_ID="1") as stream:
                lines = (line.decode().strip().partition(": ")[2] for line in stream if line[:1].isalpha())
                streamed = [(next(lines), json.loads(next(lines))) for _ in range(2)]
            until(lambda: len(posts) >= 6)
    assert [(number, event["event"]) for number, event in streamed] == [("2", "correction"), ("3", "turn")]
    for name in "/a", "/b":
        assert [(head["Dartlit-Event-Id"], event) for path, head, event in posts if path == name][
            1:
        ] == streamed


def test_the_manuals_listener_cheers_a_180(session, capsys):
    example = (ROOT / "docs/play.md").read_text("utf-8").partition("```python")[2].partition("```")[0]
    exec(example.rpartition("HTTPServer((")[0], names := {})
    with HTTPServer(("127.0.0.1", 0), names["Caller"]) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with closing(Webhook(f"http://127.0.0.1:{server.server_port}/", session.store.events)) as webhook:
            visit(session, 100, 100, 100)
            until(lambda: webhook._sent == session.store.events.last)
        server.shutdown()
    assert capsys.readouterr().out == "Player scores one hundred and eighty!\n"
