"""Games in a real Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from dartlit.domain.board import board_named
from dartlit.domain.projection import Lens
from dartlit.play.web.play_routes import play_app
from tests.browsing import (
    PHONE,
    SIDEWAYS,
    SMALL_PHONE,
    button,
    click,
    double_tap,
    no_dialog,
    open_tab,
    pass_turn,
    scores,
    tap,
    throw,
)
from tests.games import SEGMENTS, darts, film
from tests.homes import ask, in_thread, labels, opened, rows_in, show, start, takeout, thrown, visit
from tests.playing import serving

MARKUP = "<img src=x onerror=f()>"
# Headless Chromium has no voice. As on iOS, this one and the wake lock need a tap first.
AS_ON_IOS = """
    [window.said, window.locks] = [[], 0];
    let isUnlocked = false;
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.getVoices = () => [{ lang: "en" }, { lang: "en", localService: true }];
    speechSynthesis.speak = ({ text, voice }) => {
        isUnlocked ||= window.event?.type === "click";
        if (isUnlocked && voice.localService && text) said.push(text);
    };
    navigator.wakeLock.request = async () => {
        if (window.event?.type !== "click") throw new Error("NotAllowedError");
        return { released: false, count: ++locks };
    };
"""


def enter_total(page, points):
    page.get_by_label("The visit's total").last.fill(str(points))
    page.keyboard.press("Enter")


def win_a_leg(session):
    """Of 301 with a straight out, for the first of two players."""
    for heights in (100, 100, 100), (50,), (100, 100):
        visit(session, *heights, pulled=len(heights) != 2)
    ask(session, "add", game=1, visit=2, segment="1")
    takeout(session)


def test_a_game_outlives_a_kill_and_is_won_by_camera(open_page, tmp_path):
    home = tmp_path / "home"
    video = film(tmp_path / "a.mp4", [darts(), darts(0), darts(0, 1), darts(0, 1, 2), darts()], rate=3)
    with serving("play", "--home", home) as served:
        page = open_page(served.address, PHONE)
        tap(page, "New game")
        tap(page, "301")
        page.get_by_label("Finish").select_option("Straight out")
        page.get_by_label("Player 1", exact=True).fill("=1+1")
        page.get_by_label("Player 2", exact=True).fill(MARKUP)
        page.get_by_label("Who begins").select_option(MARKUP)
        tap(page, "Start")
        no_dialog(page)
        enter_total(page, 180)
        scores(page, 301, 121)
        tap(page, "Bounce-out")
        expect(page.locator(".slots .dart")).to_have_text(["Out"])
        pass_turn(page)
        throw(page, "T20", "16")
        expect(page.locator(".callout")).to_have_text("Checkout T15")
        throw(page, "T20")
        expect(page.locator(".callout")).to_have_text("Bust · pass the turn")
        click(page.locator(".slots .dart").last)
        tap(page, "Remove")
        scores(page, 301, 45)
        pass_turn(page)
        pass_turn(page)
    expect(page.locator("#status")).to_have_text("Offline")

    with serving("play", video, "--home", home, port=served.port):
        expect(page.locator("#status")).to_have_text("Recording ended")
        expect(page.locator(".callout")).to_have_text(f"{MARKUP} wins")
        expect(page.locator(".visits li").first.locator(".dart")).to_have_text(SEGMENTS)
        open_tab(page, "History")
        expect(page.locator(".hits h2")).to_have_text([MARKUP, "=1+1"])
        expect(page.locator(".dots circle")).to_have_count(3)
        figures = ["100.3", "100.3", "1 of 4 (25%)", "9 darts", "45", "0 · 0 · 1"]
        expect(page.locator(".hits").first.locator("dd")).to_have_text(figures)
        with page.expect_download() as download:
            click(page.get_by_text("Export CSV"))
        assert ',"\'=1+1",' in Path(download.value.path()).read_text("utf-8")


def test_leaving_a_game_asks_and_history_resumes_it(open_page, address, session):
    start(session, kind="x01")
    visit(session, 100)
    page = open_page(address)
    tap(page, "New game")
    tap(page, "Around the Clock")
    tap(page, "Start")
    expect(page.get_by_text("Leave this game?")).to_be_visible()
    tap(page, "Cancel")
    assert len(session.store.games) == 1
    tap(page, "Start")
    tap(page, "Leave it")
    scores(page, 1, 1)
    no_dialog(page)
    open_tab(page, "History")
    click(page.get_by_text("unfinished"))
    expect(page.locator("dialog dd").first).to_have_text("60.0")
    tap(page, "Resume")
    no_dialog(page)
    scores(page, 441, 501)


def test_undo_says_what_it_takes_back_and_darts_can_be_given_away(open_page, address, session):
    start(session, kind="x01", start=301, out="straight")
    win_a_leg(session)
    page = open_page(address)
    tap(page, "Undo 1")
    scores(page, 1, 281)
    tap(page, "Redo 1")
    expect(page.locator(".callout")).to_have_text("Ann wins")
    tap(page, "Undo 1")
    scores(page, 1, 281)
    visit(session, 100, pulled=False)
    scores(page, 1, 221)
    click(page.locator(".visits li").nth(1).locator(".thrower"))
    tap(page, "Give the visit to Ann")
    scores(page, 101, 241)
    tap(page, "Undo visit to Ann")
    scores(page, 1, 221)
    click(page.locator(".slots .dart"))
    tap(page, "Other player")
    tap(page, "Give this dart to Ann")
    no_dialog(page)
    assert thrown(session)[-2:] == ["T20 T20 T20", ""]


def test_a_restart_in_the_middle_of_a_visit_keeps_the_next_player_out_of_it(open_page, tmp_path):
    with opened(tmp_path) as session:
        start(session, kind="x01")
        show(session, darts(), darts(0))
    with (
        opened(tmp_path) as session,
        in_thread(lambda at: play_app(session, at.is_stopping, None)) as address,
    ):
        page = open_page(address)
        show(session, darts(0), darts(), darts(1))
        scores(page, 481, 495)


def test_a_double_tap_counts_once(open_page, address, session):
    start(session, "Ann", "Bob", "Cy", kind="x01")
    ask(session, "cameras", cameras=["browser:elsewhere"])
    page = open_page(address)
    double_tap(button(page, "Pass turn"))
    double_tap(button(page, "Add a dart").first)
    double_tap(button(page, "T19"))
    no_dialog(page)
    scores(page, 501, 444, 501)
    visit(session, 50, pulled=False)
    scores(page, 501, 424, 501)
    tap(page, "Add a dart")
    view = page.locator(".editor .view")
    side = view.bounding_box()["width"]
    double_tap(view, position={"x": side * 0.5, "y": side * 0.3})
    scores(page, 501, 364, 501)
    tap(page, "Done")
    assert (thrown(session), len(session.referee.game.moves)) == (["", "T19 20 T20"], 4)


def test_a_tip_is_placed_through_the_lens_and_on_the_board_of_its_picture(open_page, address, session):
    visit(session, 50, pulled=False, lens=Lens.of((200, 200), 0.3), board=board_named("soft"))
    ask(session, "cameras", cameras=["browser:elsewhere"])
    page = open_page(address)
    tap(page, "Add a dart")
    side = (view := page.locator(".editor .view")).bounding_box()["width"]
    click(view, position={"x": side * 0.5, "y": side * 0.28})
    # With no lens it would be 110 mm out, in the single.
    expect(page.locator("dialog h2")).to_have_text("Dart 2: T20")
    assert rows_in(session)[-1].tips[-1] == pytest.approx((0.5, 0.28), abs=0.003)


def test_a_correction_that_rewrites_a_finished_leg_shows_what_would_change(open_page, address, session):
    start(session, kind="x01", start=301, out="straight", legs=2)
    win_a_leg(session)
    page = open_page(address)
    for answer, left in ("Cancel", (301, 301)), ("Change it", (40, 281)):
        click(page.locator(".visits li").last.locator(".dart").first)
        tap(page, "20")
        expect(page.get_by_text("Ann would no longer have won leg 1.")).to_be_visible()
        tap(page, answer)
        if answer == "Cancel":
            tap(page, "Done")
        no_dialog(page)
        scores(page, *left)


def test_the_page_says_when_a_correction_teaches_nothing(open_page, address, session):
    visit(session, 96.5, 50, pulled=False)
    page = open_page(address)
    tap(page, "or T20?")
    scores(page, 80)
    assert labels(session) == [([98], True), ([98, 50], True)]
    expect(page.locator(".toast")).to_have_count(0)
    click(page.locator(".slots .dart").last)
    tap(page, "3")
    no_dialog(page)
    expect(page.locator(".toast")).to_contain_text("the model can't learn from it")


def test_a_dialog_shows_new_darts_and_back_closes_it_and_the_list_stays_put(open_page, address, session):
    for _ in range(20):
        visit(session, 50)
    page = open_page(address)
    tap(page, "Add a dart")
    visit(session, 100, pulled=False)
    expect(page.locator("dialog .thrown .dart")).to_have_text(["T20"])
    page.go_back()
    no_dialog(page)
    row = page.locator('.visits [data-index="3"]')
    row.scroll_into_view_if_needed()
    before = row.bounding_box()
    takeout(session)
    visit(session, 50, pulled=False)
    scores(page, 480)
    assert row.bounding_box() == pytest.approx(before, abs=1)
    open_tab(page, "Model")
    tap(page, "Delete all pictures")
    tap(page, "Delete")
    expect(page.get_by_text("0 pictures kept")).to_be_visible()
    page.wait_for_function("() => !history.state")
    page.go_back()
    scores(page, 480)


def test_a_typed_total_can_finish_and_be_changed_and_hints_count_the_misses(open_page, address, session):
    start(session, "Ann", kind="x01", start=301)
    page = open_page(address, PHONE)
    for points, left in (140, 161), (45, 116):
        enter_total(page, points)
        scores(page, left)
    tap(page, "Total 45")
    expect(page.locator("dialog")).to_have_count(1)
    enter_total(page, 42)
    expect(page.locator(".callout")).to_have_text("Checkout T19 · T12 · D13")
    no_dialog(page)
    enter_total(page, 119)
    tap(page, "2 darts")
    expect(page.locator(".toast")).to_contain_text("Nobody can score 119 with 2 darts")
    enter_total(page, 119)
    tap(page, "3 darts")
    expect(page.locator(".callout")).to_have_text("Ann wins")


def test_cricket_is_called_in_marks_and_speech_and_the_wake_lock_wait_for_a_tap(open_page, address, session):
    start(session, kind="cricket")
    page = open_page(address, PHONE, AS_ON_IOS)
    tap(page, "Call aloud")
    page.reload()
    click(page.get_by_text("Tap the page once"))
    throw(page, "5")
    expect(page.locator(".callout")).to_have_text("No mark this visit")
    throw(page, "T20", "Bull")
    expect(page.locator(".callout")).to_have_text("5 marks · pass the turn")
    pass_turn(page)
    assert page.evaluate("[said, locks]") == [["No score", "Treble 20", "Bull. That's 5 marks", "Bob"], 1]


# The boxes of what can be tapped and read, which must neither overlap, leave the screen, nor cut their words.
MISFITS = """(selector) => {
    const all = [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const bottom = Math.min(innerHeight, document.querySelector("main").getBoundingClientRect().bottom);
    return all.filter((element) => {
        const box = element.getBoundingClientRect();
        const overlaps = (other) => {
            const { left, right, top, bottom } = other.getBoundingClientRect();
            const isAcross = left < box.right - 1 && right > box.left + 1;
            return isAcross && top < box.bottom - 1 && bottom > box.top + 1;
        };
        const isBelow = element.closest(".lead") && box.bottom > bottom + 1;
        const isCut = element.scrollWidth > element.clientWidth + 1 || box.height < 14;
        const isCovered = all.some((other) => other !== element && overlaps(other));
        return box.right > innerWidth || isBelow || isCut || isCovered;
    }).map((element) => element.textContent);
}"""


@pytest.mark.parametrize("screen", [SMALL_PHONE, SIDEWAYS], ids=["320 px", "sideways"])
def test_games_and_the_picture_fit_a_phone(open_page, address, session, screen):
    page = open_page(address, screen)
    for kind, score in ("x01", 81), ("cricket", 0):
        start(session, "Ann", "W" * 30, kind=kind, start=301, legs=2)
        if kind == "x01":
            visit(session, 100, 100, 100)
            visit(session, 50)
            expect(page.locator(".callout")).to_contain_text("Checkout")
            assert page.evaluate(MISFITS, ".callout p") == []
        visit(session, 96.5, 50, pulled=False)
        expect(page.locator(".score").first).to_have_text(str(score))
        expect(page.locator(".slots .dart")).to_have_count(2)
        assert (
            page.evaluate(MISFITS, ".lead :is(button, input, .mark, .score, .callout p), nav a, #status")
            == []
        )
    click(page.locator(".slots .dart").first)
    picture = page.locator(".editor .view")
    expect(picture).to_be_in_viewport(ratio=1)
    assert min(picture.bounding_box()["width"], picture.bounding_box()["height"]) > 260
    assert page.evaluate(MISFITS, "dialog button") == []
