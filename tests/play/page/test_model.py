"""The tab of the models, in a real Chromium."""

from playwright.sync_api import expect

from tests.browsing import click, open_tab, tap
from tests.homes import ask, throw_rendered, thrown, visit
from tests.running import SAMPLES

SHORT = ["trainer.max_epochs=1", "data.epoch_images=4", "data.most_photos=9", "optimizer.lr=1e-5"]


def test_a_real_improve_from_the_page_replaces_a_poor_model_that_was_brought_in(
    open_page, address, session, two_sets, tmp_path
):
    ids = throw_rendered(session, visits=18)
    ask(session, "correct", game=1, dart=ids[0], board_mm=(0, 0), picture=min(session.store.pictures))
    session.coach.overrides = SHORT
    page = open_page(address)
    open_tab(page, "Model")
    page.locator("input[accept]").set_input_files([SAMPLES / "export_v1.param", SAMPLES / "export_v1.bin"])
    expect(page.locator(".model", has_text="In use")).to_contain_text("From export_v1.param")
    page.locator("input[webkitdirectory]").set_input_files(two_sets[1])
    expect(page.get_by_text("small, 4 photos")).to_be_visible()
    tap(page, "Improve the model")
    expect(page.get_by_text("gone, about")).to_contain_text("Starting")
    expect(page.get_by_text("gone, about")).to_contain_text("Labelling", timeout=300_000)
    expect(page.get_by_text("gone, about")).to_have_count(0, timeout=600_000)
    assert (session.coach.attempt.error, session.models.name) == ("", "2")
    expect(page.locator(".model", has_text="In use")).to_contain_text("Right, of 15 real darts")
    expect(page.locator(".plot .switch")).to_have_count(2)
    expect(page.locator(".plot rect")).to_have_text(["1 correction in 54 darts"])
    assert sorted(path.name for path in tmp_path.glob("models/[!1]*/*")) == [
        "model.onnx",
        "model.safetensors",
    ]
    click(page.get_by_label("Use The starter"))
    expect(page.locator(".model", has_text="In use")).to_contain_text("The starter")


def test_a_dart_that_fell_out_is_struck_with_one_tap(open_page, address, session):
    visit(session, 50, 103, pulled=False)
    session.scoring.on_events([{"event": "fall", "dart": 2}], None, 1)
    page = open_page(address)
    expect(page.locator(".offer")).to_have_text(["Fell out?"])
    assert thrown(session) == ["20 T20"]
    tap(page, "Fell out?")
    expect(page.locator(".offer")).to_have_count(0)
    assert thrown(session) == ["20 0"]
