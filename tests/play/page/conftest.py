import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from dartlit.media.encode import encode_image
from dartlit.play.web.play_routes import play_app
from tests.browsing import TELEVISION
from tests.games import darts, film_camera
from tests.homes import in_thread

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FAKE_CAMERA = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]


@pytest.fixture(scope="session")
def camera_file(tmp_path_factory):
    """Chromium plays it over and over, at 30 frames a second."""
    stills = [encode_image(film_camera().shoot(moment)) for moment in (darts(), darts(0), darts(0, 1))]
    (path := tmp_path_factory.mktemp("camera") / "a.mjpeg").write_bytes(
        b"".join(60 * still for still in stills)
    )
    return path


# Not for the session: Playwright's event loop would get in the way of other tests' own.
@pytest.fixture(scope="module")
def browser(camera_file):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=60_000)
    flags = [*OFFLINE, *FAKE_CAMERA, f"--use-file-for-fake-video-capture={camera_file}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def open_page(browser):
    """Fails the test if a page throws, or asks another host for anything."""
    faults = []

    def open_page(address, screen=TELEVISION, script=""):
        page = stack.enter_context(browser.new_context(**screen)).new_page()
        allowed = (address, "blob:", "data:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.add_init_script(script)
        page.goto(address)
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


@pytest.fixture
def address(session):
    """Of the page of `session`."""
    with in_thread(lambda listener: play_app(session, listener.is_stopping, None)) as address:
        yield address
