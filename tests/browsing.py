"""Driving the page in Chromium."""

import shutil

from playwright.sync_api import expect
from serving import until

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
expect.set_options(timeout=30_000)

EDITS = "**/edits?*"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    page.wait_for_selector(".saved[data-state=saved]")


def text(page, row):
    return page.locator(".row .text").nth(row)


def texts(page):
    return page.locator(".row .text").all_text_contents()


def go(page, row, columns):
    """Put the cursor on a column of a row, counted from 0."""
    press(page, *["ArrowUp"] * page.locator(".row").count(), *["ArrowDown"] * row)
    press(page, "Home", *["ArrowRight"] * columns)


def compose(page, reading):
    """Begin typing with an input method. Inserting text then ends it."""
    place = {"selectionStart": len(reading), "selectionEnd": len(reading)}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", {"text": reading, **place})


def intercept_edits(page, handler, **options):
    """Route the page's edits, and wait until that holds. The very next request may slip past."""
    page.route(EDITS, handler, **options)
    page.route("**/intercepted", lambda route: route.fulfill(status=204))
    until(lambda: page.evaluate("fetch('intercepted').then((answer) => answer.ok)"))
    page.unroute("**/intercepted")
