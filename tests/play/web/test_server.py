import io
import json
import signal

import pytest
from PIL import Image

from tests.playing import serving
from tests.running import dartlit

PRACTICE = {"rules": {}, "players": ["Ann"]}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def served(home):
    with serving("play", "--home", home) as served:
        served.do("start", **PRACTICE)
        yield served


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
    ],
)
def test_only_its_own_pages_are_answered(served, headers, status):
    assert served.ask("/api/state", **headers)[0] == status


@pytest.mark.parametrize(
    ("command", "body", "status", "words"),
    [
        ("start", PRACTICE | {"players": []}, 422, "at least 1"),
        ("start", PRACTICE | {"players": list("abcdefghi")}, 422, "at most 8"),
        ("start", PRACTICE | {"players": ["Zoé", " Zoe\u0301"]}, 422, "same name"),
        ("start", PRACTICE | {"players": ["\x1b[2J"]}, 422, "1 to 30 letters"),
        ("start", PRACTICE | {"rules": {"kind": "x01", "start": 5}}, 422, "301"),
        ("start", "{", 422, "Invalid JSON"),
        pytest.param("start", " " * 65_000, 413, "at most", id="too large"),
        ("add", {"game": 1, "visit": 0, "segment": "T21"}, 422, "a segment"),
        ("add", {"game": 1, "visit": 5, "segment": "1"}, 409, "undone"),
        ("add", {"game": 1, "visit": 0, "board_mm": [0, 0], "picture": 7}, 409, "picture is gone"),
        ("remove", {"game": 1, "dart": 999}, 409, "removed"),
        ("start", PRACTICE | {"rules": {"first": 1}}, 422, "must begin"),
        ("total", {"game": 1, "visit": 0, "points": 179}, 409, "Nobody can score 179"),
        ("give", {"game": 1, "visit": 0, "player": 1}, 409, "no such player"),
        ("resume", {"game": 7}, 409, "no such game"),
        ("redo", {"game": 1, "moves": 0}, 409, "nothing to redo"),
        ("delete-pictures", {}, 428, "Delete all pictures?"),
        ("pass", {"game": 1, "visit": 7}, 409, "moved on"),
        ("undo", {"game": 9, "moves": 0}, 409, "moved on"),
        ("cameras", {"cameras": ["http://127.0.0.1:1/video"]}, 409, "no such camera"),
        ("model", {"name": "../games.db"}, 409, "no such model"),
        ("twenty", {"camera": 0}, 409, "not found a board"),
        ("improve", {}, 409, "10 labelled pictures"),
        ("frames/other", "x", 409, "not in use"),
    ],
)
def test_bad_requests_are_refused_in_words_and_change_nothing(served, command, body, status, words):
    before, answer = served.get("state"), served.ask(f"/api/{command}", body)
    assert (answer[0], words in answer[1], served.get("state")) == (status, True, before), answer


def test_frames_are_jpegs_of_a_limited_size(served):
    Image.new("L", (5000, 4000)).save(huge := io.BytesIO(), "JPEG")
    Image.new("L", (60000, 2)).save(thin := io.BytesIO(), "JPEG")
    served.do("cameras", cameras=["browser:a"])
    statuses = [served.ask("/api/frames/a", body)[0] for body in (b"text", huge.getvalue(), thin.getvalue())]
    assert statuses == [415, 413, 422]
    served.do("cameras", cameras=[])


@pytest.mark.parametrize(
    "path", ["games/{}", "pictures/{}", "cameras/{}", "visits/{}/pictures", "history/{}"]
)
def test_a_number_of_thousands_of_digits_names_nothing(served, path):
    assert served.ask(f"/api/{path.format('9' * 5000)}")[0] == 404


def test_a_subscriber_gets_corrections_and_those_that_it_missed(served):
    def next_event(stream):
        lines = (line.decode().partition(": ") for line in stream)
        number = next(value for name, _, value in lines if name == "id")
        return number.strip(), json.loads(next(lines)[2])

    with served.open("/events") as stream:
        served.do("add", game=1, visit=0, segment="T20")
        number, added = next_event(stream)
    assert (added["event"], added["action"], added["scores"]) == ("correction", "add", [60])
    served.do("correct", game=1, dart=added["id"], segment="5")
    with served.open("/events", Last_Event_ID=number) as stream:
        assert next_event(stream)[1]["darts"] == [{"id": added["id"], "segment": "5", "board_mm": None}]


def test_refusals_to_start(served, home, tmp_path, capsys):
    (tmp_path / "set/photos").mkdir(parents=True)
    (tmp_path / "set/photos/labels.json").write_text("{}")
    for arguments, words in [
        (["--home", home], "another dartlit play"),
        (["--home", tmp_path, "--port", served.port], "cannot listen"),
        (["--home", tmp_path / "set"], "would overwrite"),
        (["--home", tmp_path / "set/photos/labels.json"], "cannot use"),
        (["--home", tmp_path, tmp_path / "absent.mp4"], "no such file"),
    ]:
        assert dartlit("play", "--no-browser", *arguments) == 1
        assert words in capsys.readouterr().err


def test_on_the_network_every_request_needs_the_secret(tmp_path):
    with serving("play", "--lan", "--home", tmp_path) as served:
        key, trust = served.address.partition("?key=")[2], served.trust(next(tmp_path.glob("lan/*.pem")))
        for path in "/", "/api/state", "/events", "/page/play/main.js", f"/?key={key[:-1]}", "/?key=%C3%A9":
            assert served.ask(path, **trust)[0] == 401
        with served.open(f"/?key={key}", Accept="text/html", **trust) as response:
            cookie = response.headers["Set-Cookie"].partition(";")[0]
        for headers in {"Cookie": cookie}, {"Authorization": f"Bearer {key}"}:
            state = json.loads(served.ask("/api/state", **headers, **trust)[1])
            assert state["phone"]["address"] == served.address
        assert served.ask("/", Cookie=cookie, Host="elsewhere.example", **trust)[0] == 403
        assert {path.stat().st_mode & 0o077 for path in tmp_path.glob("lan/*")} == {0}
        served.process.send_signal(signal.SIGINT)
        assert (served.process.wait(), "Traceback" in served.process.stderr.read()) == (130, False)
