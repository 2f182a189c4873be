"""Against servers on the loopback address. The RTSP server is MediaMTX."""

import io
import json
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice

import av
import numpy as np
import pytest

from dartlit.media.cameras import is_live, live_cameras, live_frames
from dartlit.media.encode import encode_image
from dartlit.media.streams import SCHEMES
from dartlit.media.video import frame_pixels
from tests.playing import until

NOISE = np.random.default_rng(0).integers(256, size=(96, 256, 1), dtype=np.uint8).repeat(3, axis=2)


def picture(number):
    return np.ascontiguousarray(NOISE[:, number % 128 :][:, :128])


def add_h264(container):
    options = {"g": "10", "bf": "0", "sc_threshold": "0", "crf": "10", "tune": "zerolatency"}
    stream = container.add_stream("libx264", rate=25, options=options)
    stream.codec_context.height, stream.codec_context.width = picture(0).shape[:2]
    return stream


def mux(container, stream, number):
    frame = av.VideoFrame.from_ndarray(picture(number), "rgb24")
    frame.pts = number
    container.mux(stream.encode(frame))


def number_of(frame):
    """None for a frame that is not wholly one of the pictures."""
    pixels = frame_pixels(frame).astype(int)
    return next((number for number in range(128) if np.abs(pixels - picture(number)).max() < 60), None)


@contextmanager
def serving(answer):
    """`answer` gives the type and the body of each reply."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, body = answer()
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["snapshot.jpg", "cgi-bin/image?size=large", "cam%201%d0.jpg"])
def test_the_address_of_one_jpeg_is_a_camera(path):
    requests = count()
    with serving(lambda: ("image/jpeg", encode_image(picture(next(requests)), quality=95))) as address:
        numbers = [number_of(frame) for frame in islice(live_frames(f"{address}/{path}"), 3)]
    assert numbers[0] < numbers[1] < numbers[2]


def test_a_jpeg_that_is_cut_short_is_skipped():
    jpegs = [encode_image(picture(number), quality=95) for number in range(5)]
    jpegs[2] = jpegs[2][: len(jpegs[2]) // 2]
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
    body = b"".join(head % len(jpeg) + jpeg + b"\r\n" for jpeg in jpegs)
    with serving(lambda: ("multipart/x-mixed-replace; boundary=frame", body)) as address:
        assert list(map(number_of, live_frames(f"{address}/video"))) == [0, 1, 3, 4]


def test_a_lost_packet_spoils_the_frames_up_to_the_next_key_frame_and_none_is_given():
    with av.open(file := io.BytesIO(), "w", "mpegts") as container:
        stream = add_h264(container)
        for number in range(30):
            mux(container, stream, number)
    whole = file.getvalue()
    with av.open(io.BytesIO(whole)) as container:
        start = [packet.pos for packet in container.demux()][10]
    damaged = whole[: start + 10 * 188] + whole[start + 11 * 188 :]
    with av.open(io.BytesIO(damaged)) as container:
        assert list(map(number_of, container.decode(video=0))).count(None) == 10
    with serving(lambda: ("video/mp2t", damaged)) as address:
        numbers = list(map(number_of, live_frames(f"{address}/live.ts")))
    assert {*range(9), *range(20, 30)} <= set(numbers) <= {*range(10), *range(20, 30)}


def test_ffmpeg_knows_every_scheme_that_is_offered():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for scheme in SCHEMES:
            with pytest.raises(av.FFmpegError) as refusal:
                av.open(f"{scheme}://127.0.0.1:{closed.getsockname()[1]}/a", timeout=0.01)
            assert not isinstance(refusal.value, av.error.ProtocolNotFoundError)
    assert not is_live("srt://127.0.0.1:9000")


def free_ports():
    """One for RTSP, and an even one and the next for RTP."""
    while True:
        with suppress(OSError), socket.socket() as control:
            control.bind(("127.0.0.1", 0))
            even = control.getsockname()[1] // 2 * 2
            for port in (even, even + 1):
                with socket.socket(type=socket.SOCK_DGRAM) as data:
                    data.bind(("127.0.0.1", port))
            return control.getsockname()[1], even


@contextmanager
def rtsp_camera(folder, transport, port, rtp_port):
    """A server that speaks one transport, and a thread that feeds it."""
    config = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspTransports": [transport],
        "rtspAddress": f"127.0.0.1:{port}",
        "rtpAddress": f"127.0.0.1:{rtp_port}",
        "rtcpAddress": f"127.0.0.1:{rtp_port + 1}",
        "paths": {"board": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(config))
    stopped = threading.Event()

    def feed():
        url, options = f"rtsp://127.0.0.1:{port}/board", {"rtsp_transport": transport}
        while not stopped.wait(0.05):
            with suppress(av.FFmpegError), av.open(url, "w", "rtsp", options=options) as container:
                stream, numbers = add_h264(container), count()
                while not stopped.wait(0.04):
                    mux(container, stream, next(numbers))

    with subprocess.Popen(["mediamtx", "mediamtx.yml"], cwd=folder, stdout=subprocess.DEVNULL) as server:
        (feeder := threading.Thread(target=feed)).start()
        try:
            yield
        finally:
            server.kill()
            stopped.set()
            feeder.join()


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="mediamtx, an RTSP server, is not on the path")
@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_rtsp_is_read_again_after_a_drop(tmp_path, monkeypatch, transport):
    monkeypatch.setattr("dartlit.media.cameras._RETRY_SECONDS", 0.05)
    ports = free_ports()
    (camera,) = live_cameras([f"rtsp://127.0.0.1:{ports[0]}/board"], threading.Event())
    with closing(camera):
        for _ in range(2):
            until(lambda: camera.trouble)
            earlier = camera.latest
            with rtsp_camera(tmp_path, transport, *ports):
                until(lambda earlier=earlier: camera.latest is not earlier)
                assert (camera.trouble, number_of(camera.latest.frame) is None) == (None, False)
