"""Games in a real Chromium."""

import json
from pathlib import Path

from playwright.sync_api import expect

from dartlit.data.labels.json_file import read_labels
from dartlit.media.encode import encode_image
from tests.games import SEGMENTS, darts, film, film_camera
from tests.playing import serving

MARKUP = "<img src=x onerror=f()>"


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def start(page, title, *names, double_out=True):
    tap(page, "New game")
    tap(page, title)
    if not double_out:
        page.get_by_label("Double out").uncheck()
    for number, name in enumerate(names, 1):
        page.get_by_label(f"Player {number}").fill(name)
    tap(page, "Start")
    expect(page.locator("dialog")).to_have_count(0)


def key_in(page, segment):
    if ring := {"T": "Treble", "D": "Double"}.get(segment[0]):
        tap(page, ring)
    page.locator(".keypad").get_by_role("button", name=segment, exact=True).click()
    expect(page.locator("dialog")).to_have_count(0)


def throw(page, *segments):
    for segment in segments:
        tap(page, "Add a dart")
        key_in(page, segment)


def pass_turn(page):
    earlier = page.locator(".visits li").count()
    tap(page, "Pass turn")
    expect(page.locator(".visits li")).to_have_count(earlier + 1)


def scores(page, *numbers):
    expect(page.locator(".score")).to_have_text(list(map(str, numbers)))


def test_a_game_outlives_a_kill_and_is_won_and_corrected_by_camera(open_page, tmp_path):
    home = tmp_path / "home"
    video = film(tmp_path / "a.mp4", [darts(), darts(0), darts(0, 1), darts(0, 1, 2), darts()])
    with serving("play", "--home", home) as served:
        television, phone = open_page(served.address), open_page(served.address, phone=True)
        start(phone, "301", MARKUP, "=1+1", double_out=False)
        throw(phone, "T20", "T20", "T20")
        pass_turn(phone)
        tap(phone, "Bounce-out")
        expect(phone.locator(".slots .dart")).to_have_text(["Out"])
        pass_turn(phone)
        throw(phone, "T20", "16")
        expect(television.locator(".callout")).to_have_text("Checkout T15")
        throw(phone, "T20")
        expect(television.locator(".callout")).to_have_text("Bust")
        scores(television, 121, 301)
        phone.locator(".slots .dart").last.click()
        tap(phone, "Remove")
        scores(phone, 45, 301)
        pass_turn(phone)
        pass_turn(phone)
    expect(television.locator("#status")).to_have_text("Offline")

    with serving("play", video, "--home", home, port=served.port):
        expect(television.locator(".callout")).to_have_text(f"{MARKUP} wins")
        expect(phone.locator("#status")).to_have_text("Recording ended")
        visit = phone.locator(".visits li").first.locator(".dart")
        expect(visit).to_have_text(SEGMENTS)

        visit.first.click()
        view = phone.locator(".editor .view")
        view.click(position={"x": 4, "y": view.bounding_box()["height"] / 2})
        expect(television.locator(".visits .dart").first).not_to_have_text("20")
        tap(phone, "Done")
        assert ["player" in row.labelled_by for row in read_labels(home / "photos/labels.json")[0]] == [
            True
        ] * 3
        tap(phone, "Undo")
        scores(television, 0, 301)

        visit.last.click()
        key_in(phone, "3")
        scores(television, 16, 301)
        rows = json.loads((home / "photos/labels.json").read_bytes()).values()
        assert [(len(row["xy"]), row["labelled_by"]) for row in rows] == [
            (n, "model-labelled") for n in (5, 6)
        ]

        television.reload()
        television.get_by_role("link", name="History").click()
        expect(television.locator(".hits h2")).to_have_text([MARKUP, "=1+1"])
        expect(television.locator(".dots circle")).to_have_count(2)
        with television.expect_download() as download:
            television.get_by_text("Export CSV").click()
        assert ',"\'=1+1",' in Path(download.value.path()).read_text("utf-8")

        phone.get_by_role("link", name="Model").click()
        expect(phone.get_by_role("button", name="Improve the model")).to_be_disabled()
        tap(phone, "Delete all pictures")
        tap(phone, "Delete")
        expect(phone.get_by_text("0 pictures kept")).to_be_visible()
        assert list((home / "photos").iterdir()) == []


def test_cricket_is_called_aloud_and_fits_a_phone(open_page, tmp_path):
    with serving("play", "--home", tmp_path) as served:
        page = open_page(served.address, phone=True)
        start(page, "Cricket", "Ann", "W" * 30)
        # Headless Chromium has no voice.
        page.evaluate(
            """() => {
                window.said = [];
                window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
                speechSynthesis.getVoices = () => [{ lang: "en" }, { lang: "en", localService: true }];
                speechSynthesis.speak = ({ text, voice }) => voice.localService && said.push(text);
            }"""
        )
        tap(page, "Call aloud")
        for visit in ("T20", "T19", "T18"), (), ("T17", "T16", "T15"), ():
            throw(page, *visit)
            pass_turn(page)
        throw(page, "Bull", "Bull")
        expect(page.locator(".callout")).to_have_text("Ann wins")
        scores(page, 25, 0)
        said = page.evaluate("said")
        assert (said[0], said[-1]) == ("Treble 20", "Game shot, and the match, Ann")
        assert page.evaluate("document.querySelector('main').scrollWidth") == 390
        tap(page, "Rematch")
        scores(page, 0, 0)


def test_the_browsers_own_camera_is_followed(open_page, tmp_path):
    # Chromium plays it over and over, at 30 frames a second.
    stills = [encode_image(film_camera().shoot(own)) for own in (darts(), darts(0), darts(0, 1))]
    (video := tmp_path / "camera.mjpeg").write_bytes(b"".join(60 * still for still in stills))
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with serving("play", "--home", tmp_path / "home") as served:
        page = open_page(served.address, flags=[*fake, f"--use-file-for-fake-video-capture={video}"])
        page.get_by_text("Set up a camera").click()
        tap(page, "This browser's camera")
        expect(page.get_by_text("the view is good")).to_be_visible()
        expect(page.locator(".camera img")).to_be_visible()
        page.get_by_role("link", name="Game").click()
        expect(page.locator(".visits .darts", has_text="".join(SEGMENTS[:2])).first).to_be_visible()

        page.get_by_role("link", name="Set-up").click()
        tap(page, "Show where the 20 is")
        picture = page.locator(".camera img")
        expect(picture).to_be_visible()
        picture.click(position={"x": 5, "y": picture.bounding_box()["height"] / 2})
        expect(page.get_by_text("disagree with the 20")).to_be_visible()
        tap(page, "Read the numbers again")
        expect(page.get_by_text("the view is good")).to_be_visible()


def test_photos_are_labelled_with_the_keys_and_the_mouse(open_page, tmp_path):
    for name, moment in {"a.jpg": darts(0), "b.jpg": darts(0, 1)}.items():
        (tmp_path / name).write_bytes(encode_image(film_camera().shoot(moment)))
    (tmp_path / "c.jpg").write_text("no photo")

    def tips():
        return {row.name: row.tips for row in read_labels(tmp_path / "labels.json")[0]}

    with serving("label", tmp_path) as served:
        page = open_page(served.address)
        expect(page.locator(".score")).to_have_text("20")
        page.keyboard.press("Enter")
        expect(page.locator(".score")).to_contain_text(" · ")
        ring = page.locator(".handle circle").last.bounding_box()
        x, y = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 30, y, steps=3)
        page.mouse.up()
        expect(page.locator("#progress")).to_have_text("2 of 3 labelled")
        dragged = tips()
        page.keyboard.press("Delete")
        expect(page.locator(".score")).not_to_contain_text(" · ")
        assert tips()["b.jpg"] == dragged["b.jpg"][:1]
        page.keyboard.press("z")
        page.keyboard.press("z")
        expect(page.locator("#progress")).to_have_text("1 of 3 labelled")
        page.keyboard.press("Enter")
        expect(page.locator("#photo")).to_contain_text("c.jpg")
        (moved_x, moved_y), (own_x, own_y) = dragged["b.jpg"][1], tips()["b.jpg"][1]
        assert (0.02 < moved_x - own_x < 0.06, moved_y) == (True, own_y)
