"""What a player does on a page."""

from playwright.sync_api import expect


def _phone(width, height):
    return {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}


TELEVISION = {"viewport": {"width": 1280, "height": 720}}
PHONE, SMALL_PHONE, SIDEWAYS = _phone(390, 760), _phone(320, 568), _phone(568, 320)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tap(page, name):
    click(button(page, name).last if page.locator("dialog[open]").count() else button(page, name).first)


def click(target, **options):
    """As a tap of its own, which spares the wait that a person leaves after the one before."""
    target.page.evaluate("dispatchEvent(new PointerEvent('pointerup', { clientX: -99 }))")
    target.click(**options)


def double_tap(target, **options):
    target.page.evaluate("dispatchEvent(new PointerEvent('pointerup', { clientX: -99 }))")
    # The gap lets the page answer the first tap.
    target.dblclick(delay=120, **options)


def no_dialog(page):
    expect(page.locator("dialog")).to_have_count(0)


def throw(page, *segments):
    for segment in segments:
        tap(page, "Add a dart")
        tap(page, segment)
        no_dialog(page)


def pass_turn(page):
    earlier = page.locator(".visits li").count()
    tap(page, "Pass turn")
    expect(page.locator(".visits li")).to_have_count(earlier + 1)


def scores(page, *numbers):
    expect(page.locator(".score")).to_have_text(list(map(str, numbers)))


def open_tab(page, name):
    click(page.get_by_role("link", name=name, exact=True))
