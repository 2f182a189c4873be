import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
TELEVISION = {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture
def open_page():
    """Fails the test if a page throws, or asks another host for anything."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=90_000)
    faults, browsers = [], []

    def open_page(address, phone=False, flags=()):
        if not browsers:
            browsers.append(playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, *flags]))
        page = browsers[0].new_page(**(PHONE if phone else TELEVISION))
        own = (address, "blob:", "data:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        yield open_page
    assert faults == []
