"""`dartlit label` in a real Chromium."""

from contextlib import ExitStack
from unittest import mock
from urllib.parse import urlsplit

import pytest
from filelock import FileLock
from PIL import Image
from playwright.sync_api import expect

from dartlit.data.labels.json_file import read_labels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.models.starter import STARTER
from dartlit.play.labelling.folder import Labelling
from dartlit.play.web.label_routes import label_app
from tests.browsing import click, double_tap, tap
from tests.homes import in_thread, load
from tests.playing import until

GUESS = [*(STANDARD_BOARD.calibration_mm / 500 + 0.5).round(6).tolist(), [0.5, 0.25]]


@pytest.fixture
def serve(tmp_path):
    """Starts the server, or starts it again on its port. The model finds a 20 in every photo."""
    for name in "bcd":
        Image.new("RGB", (500, 500), "grey").save(tmp_path / f"{name}.jpg")
    addresses = []

    def serve():
        running.close()
        port = urlsplit(addresses[0]).port if addresses else 0
        labelling = Labelling(tmp_path, load(STARTER))
        addresses.append(running.enter_context(in_thread(lambda _: label_app(labelling), port)))
        return addresses[0]

    with mock.patch.object(Labelling, "_predict", return_value=GUESS), ExitStack() as running:
        yield serve


def tips(folder):
    rows = read_labels(folder / "labels.json")[0] if (folder / "labels.json").exists() else []
    return {row.name: row.tips for row in rows}


def is_on(page, name, score="20"):
    expect(page.locator("aside h2")).to_have_text(name)
    expect(page.locator(".score")).to_have_text(score)


def test_tips_are_changed_with_the_mouse_and_with_the_keys(open_page, serve, tmp_path):
    (tmp_path / "c.jpg").write_text("no photo")
    page = open_page(serve())
    is_on(page, "b.jpg")
    ring = page.locator(".handle circle").last.bounding_box()
    page.mouse.move(x := ring["x"] + ring["width"] / 2, y := ring["y"] + ring["height"] / 2)
    page.mouse.down()
    page.mouse.move(x + 45, y, steps=3)
    page.mouse.up()
    is_on(page, "b.jpg", "1")
    expect(page.locator("#progress")).to_have_text("1 of 3 labelled")
    # While the first tap is being saved, its point is not yet there for the second to land on.
    with FileLock(tmp_path / ".labels.lock"):
        double_tap(page.locator(".view"), position={"x": 200, "y": 320})
    is_on(page, "b.jpg", "1 · Miss")
    page.keyboard.press("Delete")
    page.keyboard.press("z")
    page.keyboard.press("z")
    page.keyboard.press("z")
    expect(page.locator("#progress")).to_have_text("0 of 3 labelled")
    is_on(page, "b.jpg")
    for key in "s", "Shift+ArrowDown", "Shift+ArrowDown", "d":
        page.keyboard.press(key)
    is_on(page, "b.jpg", "20 · Bull")
    page.keyboard.press("Enter")
    expect(page.locator("#photo")).to_contain_text("c.jpg")
    (moved, _) = tips(tmp_path)["b.jpg"]
    assert moved == (0.5, pytest.approx(0.253, abs=0.001))


def test_an_open_tab_saves_to_its_own_photo_after_a_restart_with_more_photos(open_page, serve, tmp_path):
    page = open_page(serve())
    is_on(page, "b.jpg")
    page.keyboard.press("n")
    is_on(page, "c.jpg")
    Image.new("RGB", (500, 500)).save(tmp_path / "a.jpg")
    serve()
    page.keyboard.press("Enter")
    is_on(page, "d.jpg")
    assert list(tips(tmp_path)) == ["c.jpg"]


def test_a_tab_that_is_out_of_date_asks_before_it_replaces_an_edit(open_page, serve, tmp_path):
    first, second = open_page(address := serve()), open_page(address)
    for page in first, second:
        is_on(page, "b.jpg")
    tap(first, "Add")
    until(lambda: tips(tmp_path))
    tap(second, "Undo")
    expect(second.locator(".toast")).to_have_text("There is nothing to undo.")
    tap(second, "Accept")
    tap(second, "Cancel")
    is_on(second, "b.jpg", "20 · Bull")
    assert len(tips(tmp_path)["b.jpg"]) == 2


def test_an_edit_that_failed_to_save_is_not_left_behind(open_page, serve, tmp_path):
    page = open_page(serve())
    is_on(page, "b.jpg")
    (tmp_path / "labels.json").write_text("{")
    click(page.locator(".view"), position={"x": 200, "y": 320})
    expect(page.locator(".toast")).to_contain_text("not valid JSON")
    page.keyboard.press("n")
    expect(page.locator(".toast")).to_contain_text("is not saved")
    (tmp_path / "labels.json").unlink()
    page.keyboard.press("Enter")
    is_on(page, "c.jpg")
    assert len(tips(tmp_path)["b.jpg"]) == 2


def test_holding_enter_accepts_one_photo_and_the_last_says_how_to_train(open_page, serve, tmp_path):
    page = open_page(serve())
    is_on(page, "b.jpg")
    page.keyboard.down("Enter")
    is_on(page, "c.jpg")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("s")
    expect(page.locator(".handle.selected")).to_have_count(1)
    assert list(tips(tmp_path)) == ["b.jpg"]
    # The second of these comes before the next photo is on the screen.
    page.evaluate("for (const key of 'aa') document.dispatchEvent(new KeyboardEvent('keydown', { key }))")
    is_on(page, "d.jpg")
    page.keyboard.press("p")
    is_on(page, "c.jpg")
    expect(page.locator("#progress")).to_have_text("2 of 3 labelled")
    page.keyboard.press("n")
    is_on(page, "d.jpg")
    assert list(tips(tmp_path)) == ["b.jpg", "c.jpg"]
    page.keyboard.press("Enter")
    expect(page.get_by_text("experiment=finetune")).to_be_visible()
