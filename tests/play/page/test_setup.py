"""Cameras, the 20, the demo and the limit of the pictures, in a real Chromium."""

from unittest import mock

import numpy as np
from playwright.sync_api import expect

from dartlit.domain.board import board_named
from dartlit.media.encode import encode_image
from dartlit.play.cameras import advice, inputs
from dartlit.play.web.play_routes import play_app
from tests.browsing import button, click, no_dialog, open_tab, scores, tap
from tests.games import SEGMENTS, darts, in_turned_frame, with_no_numerals
from tests.homes import in_thread, labels, opened, show, start, thrown, visit
from tests.playing import until

# A second lens, and a camera that can freeze as that of a locked phone does.
TWO_LENSES = """
    const devices = navigator.mediaDevices;
    const open = devices.getUserMedia.bind(devices);
    const lenses = ["rear", "wide"].map((label) => ({ kind: "videoinput", deviceId: label, label }));
    devices.enumerateDevices = async () => lenses;
    devices.getUserMedia = ({ video }) => ((window.wanted = video), open({ video: true }));
    Object.defineProperty(MediaStreamTrack.prototype, "muted", { get: () => Boolean(window.isFrozen) });
"""


def test_the_browsers_camera_is_followed_through_the_chosen_lens_until_it_freezes(open_page, address):
    page = open_page(address, script=TWO_LENSES)
    click(page.get_by_text("Set up a camera"))
    tap(page, "This browser's camera")
    page.get_by_label("Which of this browser's cameras").select_option("wide")
    page.wait_for_function("() => wanted.deviceId?.exact === 'wide' && !wanted.facingMode")
    expect(page.get_by_text("the view is good")).to_be_visible()
    expect(page.locator(".camera img")).to_be_visible()
    open_tab(page, "Game")
    expect(page.locator(".visits .darts", has_text=SEGMENTS[1]).first).to_be_visible()
    expect(page.locator("#status")).to_have_text("Watching")
    page.evaluate("window.isFrozen = true")
    expect(page.locator("#status")).to_have_text("No picture")


def test_the_twenty_is_set_by_a_tap_and_by_the_keys(open_page, address, session):
    def tap_board(radius_mm, degrees):
        box, (x, y) = picture.bounding_box(), in_turned_frame(radius_mm, degrees)
        click(picture, position={"x": x * box["width"], "y": y * box["height"]})

    show(session, darts(), darts(1), alter=with_no_numerals)
    with mock.patch.object(advice, "_SILENT_SECONDS", 600):
        page = open_page(address)
        expect(page.locator("#status")).to_have_text("Check the 20")
        open_tab(page, "Set-up")
        expect(picture := page.locator(".camera img")).to_be_visible()
        tap(page, "Read the numbers again")
        expect(page.locator(".toast")).to_contain_text("still can't be read")
        tap(page, "Show where the 20 is")
        tap_board(240, 0)
        expect(page.locator(".toast")).to_contain_text("in no sector")
        tap_board(130, 18)
        expect(page.locator("#status")).to_have_text("Watching")
        show(session, darts(1), alter=with_no_numerals)
        assert thrown(session) == ["13"]
        button(page, "20 anticlockwise").press("Enter")
        until(lambda: thrown(session) == ["6"])
        button(page, "Mirrored").press("Enter")
        expect(button(page, "Mirrored")).to_have_attribute("aria-pressed", "true")
        assert thrown(session) == ["11"]


def test_the_board_can_be_named(open_page, address, session):
    page = open_page(address)
    open_tab(page, "Set-up")
    page.get_by_label("The board's rings").select_option("Soft-tip")
    until(lambda: session.board == board_named("soft"))
    show(session, darts())
    assert session.rig.measured_board == board_named("soft")


def test_advice_outlasts_the_recording(open_page, tmp_path):
    (tmp_path / "wall").mkdir()
    (tmp_path / "wall/1.jpg").write_bytes(encode_image(np.full((90, 90, 3), 200, np.uint8)))
    with (
        opened(tmp_path, tmp_path / "wall") as session,
        in_thread(lambda listener: play_app(session, listener.is_stopping, None)) as address,
    ):
        session.start()
        page = open_page(address)
        open_tab(page, "Set-up")
        expect(page.get_by_text("The recording has ended")).to_be_visible()
        expect(page.get_by_text("No board is in view")).to_be_visible()


def test_the_demo_ends_in_the_game_that_was_on(open_page, address, session):
    start(session, kind="x01", start=301)
    page = open_page(address)
    open_tab(page, "Set-up")
    with mock.patch.object(inputs, "_demo_frames", list):
        tap(page, "Rendered demo")
        open_tab(page, "Game")
        scores(page, 501, 501)
        tap(page, "End the demo")
        scores(page, 301, 301)


def test_lowering_the_limit_asks_first(open_page, address, session):
    for height in range(20, 60):
        visit(session, height)
    page = open_page(address)
    open_tab(page, "Model")
    for answer, limit in ("Cancel", "500"), ("Delete", "1"):
        assert len(labels(session)) == 40
        page.get_by_label("Limit in MB").fill("1")
        page.keyboard.press("Tab")
        expect(page.locator("dialog")).to_contain_text("Corrected pictures stay")
        tap(page, answer)
        no_dialog(page)
        expect(page.get_by_label("Limit in MB")).to_have_value(limit)
    until(lambda: len(session.store.pictures) < 40)
