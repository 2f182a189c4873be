import json
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
import pytest
from PIL import Image

from dartlit import Scorer
from dartlit.domain.board import polar_to_board
from dartlit.domain.projection import Projection
from dartlit.media.encode import encode_image
from tests.games import SEGMENTS, darts, film, film_camera, words
from tests.running import dartlit, module_command
from tests.scenes import turned, without_numerals


def events_in(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(
        tmp_path_factory.mktemp("game") / "a.mp4", [darts(), darts(0), darts(0, 1), darts(), darts(2)]
    )


def test_a_rendered_game_is_followed_as_its_events_say(tmp_path, capsys):
    assert dartlit("render", "--game", 1, "--size", 512, "--seed", 7, "--output", tmp_path) == 0
    capsys.readouterr()
    assert dartlit("follow", tmp_path / "camera0.mp4", "--json") == 0
    found = [event for event in events_in(capsys.readouterr().out) if event["event"] != "board"]
    wanted = json.loads((tmp_path / "events.json").read_bytes())
    assert [event["event"] for event in found] == [event["event"] for event in wanted]
    assert [event["time"] for event in found] == pytest.approx([event["time"] for event in wanted], abs=0.4)
    assert dartlit("render", "--game", 1, "--output", tmp_path) == 1


def test_a_line_a_visit_and_a_recording(video, tmp_path, capsys):
    assert dartlit("follow", video, "--video", tmp_path / "out.mp4") == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines == ["visit 1 20 6 total 26", "visit 2 19 total 19"]
    with av.open(tmp_path / "out.mp4") as drawn:
        assert [round(frame.time, 1) for frame in drawn.decode(video=0)] == [index / 5 for index in range(25)]


def test_videos_are_matched_by_time_and_one_may_end_early(video, tmp_path, capsys):
    other = film(tmp_path / "b.mp4", [darts(), darts(0)], camera=1, rate=8)
    assert dartlit("follow", video, other, "--json") == 0
    events = events_in(capsys.readouterr().out)
    assert words(events) == [*SEGMENTS[:2], "takeout", SEGMENTS[2]]
    assert {event["camera"] for event in events if event["event"] == "board"} == {0, 1}


def test_stills_go_in_natural_order_past_one_that_is_damaged(tmp_path, capsys):
    for name, moment in {"2.jpg": darts(0), "10.png": darts(0, 1), "11.jpg": darts()}.items():
        Image.fromarray(film_camera().shoot(moment)).save(tmp_path / name)
    (tmp_path / "3.jpg").write_text("no photo")
    assert dartlit("follow", tmp_path, "--json") == 1
    out, err = capsys.readouterr()
    assert [(event["frame"], event["time"]) for event in events_in(out)[1:]] == [
        (0, None),
        (2, None),
        (3, None),
    ]
    assert (words(events_in(out)), "3.jpg" in err) == ([*SEGMENTS[:2], "takeout"], True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.mp4"], 1, "no such file"),
        (["empty"], 1, "holds no photo"),
        (["empty", "other.mp4"], 2, "folders and videos"),
        (["wall/a.jpg"], 2, "one photo"),
        (["wall"], 1, "no board was found"),
        (["other.mp4", "--video", "out.mp4"], 1, "cannot read other.mp4"),
        (["other.mp4", "--video", "other.mp4"], 2, "would overwrite"),
        (["wall", "--video", "other.mp4"], 1, "exists already"),
        (["wall"] * 9, 2, "at most 8"),
    ],
)
def test_refusals(tmp_path, monkeypatch, capsys, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    for folder in ("empty", "wall"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (64, 48)).save("wall/a.jpg")
    (tmp_path / "other.mp4").write_text("someone else's")
    assert dartlit("follow", *arguments) == status
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "other.mp4", "wall"]


@pytest.fixture
def stream():
    """Motion JPEG, as IP cameras serve it. It drops the connection while its `picture` is None."""

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path.startswith("/video") else 404)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            while picture := server.picture:
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                self.wfile.write(head.encode() + picture + b"\r\n")
                time.sleep(0.08)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.picture, server.handle_error = encode_image(film_camera().shoot(darts())), lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.picture = None
        server.shutdown()


def test_a_stream_that_drops_is_reconnected_and_ctrl_c_keeps_the_recording(stream, tmp_path):
    url = f"http://me:secret@127.0.0.1:{stream.server_port}/video"
    command = module_command("dartlit", "follow", url, "--json", "--video", tmp_path / "out.mp4")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            assert json.loads(process.stdout.readline())["event"] == "board"
            stream.picture = None
            warning = process.stderr.readline()
            assert ("Reconnecting" in warning, "secret" in warning) == (True, False)
            stream.picture = encode_image(film_camera().shoot(darts(0)))
            assert json.loads(process.stdout.readline())["segment"] == SEGMENTS[0]
            process.send_signal(signal.SIGINT)
            assert (process.wait(), "Traceback" in process.stderr.read()) == (130, False)
        finally:
            watchdog.cancel()
            process.kill()
    with av.open(tmp_path / "out.mp4") as drawn:
        assert len(list(drawn.decode(video=0))) > 2


def test_a_stream_that_never_answers_is_an_error(stream, capsys):
    assert dartlit("follow", f"http://127.0.0.1:{stream.server_port}/absent?key=secret") == 1
    error = capsys.readouterr().err
    assert ("404" in error, "secret" in error) == (True, False)


def test_a_turned_board_without_numerals_scores_nothing_until_its_20_is_given(tmp_path, capsys):
    camera = film_camera()
    calibration = np.array(Scorer.load().score(camera.shoot(darts()))["calibration"]) / 640
    bull, *outwards = Projection(calibration).to_image(polar_to_board([0, 99, 99], [0, 0, 270]))
    twenty, eleven = (np.degrees(np.arctan2(x, -y)) for x, y in outwards - bull)
    for index, moment in enumerate([darts(), darts(0), darts(0, 1)]):
        picture = turned(without_numerals(camera.shoot(moment), calibration), [[0, 0]], -eleven)[0]
        Image.fromarray(picture).save(tmp_path / f"{index}.png")
    assert dartlit("follow", tmp_path, "--json") == 1
    out, err = capsys.readouterr()
    assert (words(events_in(out)), "--twenty" in err) == ([], True)
    assert dartlit("follow", tmp_path, "--json", "--twenty", twenty - eleven) == 0
    assert words(events_in(capsys.readouterr().out)) == SEGMENTS[:2]
