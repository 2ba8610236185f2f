"""The page's queue, through outages, faults and reloads."""

import random
from contextlib import ExitStack
from itertools import count

import pytest
from browsing import EDITS, go, intercept_edits, press, saved, text, texts
from playwright.sync_api import expect
from serving import serving, until
from sounds import path_of

from tingzhun import Workspace

LETTERS = range(0x3400, 0x4DB0)  # no search gives these


def failing(status):
    error = {"error": {"message": "it went wrong"}}
    return lambda route: route.fulfill(status=status, json=error)


@pytest.mark.parametrize(
    "keys",
    [["Control+z"], ["Control+z", "Control+y"], ["Control+Enter"], ["Alt+m"], ["Enter"], ["pick"]],
    ids="-".join,
)
def test_typing_after_any_operation_shows_and_is_kept(workspace, tabs, keys):
    with serving(workspace) as server:
        page = tabs(server)
        go(page, 1, 0)
        expect(page.locator(".candidates button").nth(1)).to_be_visible()
    page.keyboard.insert_text("明")
    if keys == ["pick"]:
        go(page, 1, 14)
        press(page, "2", "Home")
    else:
        press(page, *keys)
    page.keyboard.insert_text("欧阳锋")
    expect(page.locator(".row.current")).to_contain_text("欧阳锋")
    expect(page.locator(".saved")).to_contain_text(f"Offline: {2 + len(keys)}")
    shown = texts(page)
    page.goto("about:blank")
    with serving(workspace, port=server.port) as server:
        page.go_back()
        saved(page)
        assert [each[:6] for each in server.texts()] == [each[:6] for each in shown]
        assert keys == ["pick"] or server.texts() == shown


@pytest.mark.parametrize(("operation", "row"), [("merge", 1), ("split", 2)])
def test_offline_typing_joins_a_line_that_was_merged_or_split(workspace, tabs, operation, row):
    with serving(workspace) as server:
        page = tabs(server)
    go(page, 2, 10)
    page.keyboard.insert_text("主持")
    wanted, draft = "".join(texts(page)), workspace.utterance(row + 1)
    workspace.edit.merge(draft) if operation == "merge" else workspace.edit.split(draft, 6)
    with serving(workspace, port=server.port) as server:
        saved(page)
        assert "".join(server.texts()) == wanted
        expect(page.locator(".row .text")).to_have_text(server.texts())


def test_a_fault_of_the_servers_keeps_the_edit(server, tabs):
    page = tabs(server)
    intercept_edits(page, failing(500))
    page.keyboard.insert_text("欧阳锋")
    expect(page.locator("#setbacks")).to_contain_text("it went wrong")
    page.reload()
    expect(text(page, 0)).to_contain_text("欧阳锋")
    expect(page.locator(".saved")).not_to_have_text("Saved")
    page.unroute(EDITS)
    saved(page)
    assert server.texts()[0].startswith("欧阳锋")
    expect(page.locator("#setbacks")).to_be_hidden()


def test_an_edit_that_always_fails_can_be_discarded(server, tabs):
    page, before = tabs(server), server.texts()[0]
    intercept_edits(page, failing(500))
    page.keyboard.insert_text("欧阳锋")
    page.locator("#setbacks").get_by_role("button").click()
    expect(page.locator("dialog")).to_contain_text("欧阳锋")
    page.get_by_role("button", name="Discard").click()
    expect(text(page, 0)).to_have_text(before)


def test_a_refused_text_is_shown_until_she_decides(server, tabs):
    page = tabs(server)
    intercept_edits(page, failing(400))
    page.keyboard.insert_text("欧阳锋")
    expect(page.locator("dialog .sample")).to_contain_text("欧阳锋")
    press(page, "Escape", "Enter")
    page.unroute(EDITS)
    page.get_by_role("button", name="Try again").click()
    saved(page)
    assert server.texts()[0].startswith("欧阳锋")


def test_waiting_edits_never_reach_another_workspace(workspace, recognizer, tabs, tmp_path):
    with serving(workspace) as server:
        page = tabs(server)
    page.keyboard.insert_text("欧阳锋")
    with Workspace(tmp_path / "other", recognizer) as other:
        other.add(path_of("manager"))
        before = other.utterance(1).text
        with serving(other, port=server.port):
            expect(page.locator("#setbacks")).to_contain_text("another workspace")
            page.goto(f"{server.page}#/1")  # each workspace has a cookie of its own
            expect(text(page, 0)).to_have_text(before)
            expect(page.locator("#setbacks")).to_contain_text("another workspace")
        assert other.utterance(1).text == before
    with serving(workspace, port=server.port) as server:
        page.reload()
        saved(page)
        assert server.texts()[0].startswith("欧阳锋")


def test_an_open_tab_sends_what_a_closed_one_left(workspace, tabs):
    with serving(workspace) as server:
        one, other = tabs(server), tabs(server, "")
    one.keyboard.insert_text("欧阳锋")
    one.close(run_before_unload=True)
    with serving(workspace, port=server.port) as server:
        until(lambda: other.wait_for_timeout(20) or server.texts()[0].startswith("欧阳锋"))


def test_terms_and_speakers_wait_in_the_queue_too(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server)
        page.get_by_role("button", name="Terms").click()
        page.locator("textarea").first.fill("章雯博")
    page.get_by_role("button", name="Apply").click()
    press(page, "Escape")
    expect(page.locator(".typing")).to_be_focused()
    press(page, "F2")
    page.keyboard.insert_text("主持人")
    press(page, "Enter")
    expect(page.locator(".saved")).to_contain_text("Offline: 2")
    page.close()
    with serving(workspace, port=server.port) as server:
        expect(tabs(server).locator(".row").first).to_contain_text("主持人下面请章雯博")


def test_an_edit_that_a_released_page_left_is_sent(server, tabs):
    page, seen = tabs(server), server.texts()[0]
    edit = {"key": "1-2", "author": "old", "operation": "replace", "utterance": 1, "revision": 0}
    entry = {"recording": 1, "edit": edit | {"seen": seen, "start": 0, "stop": 1, "text": "上"}}
    page.evaluate("each => (localStorage['tingzhun-edit:1-2'] = JSON.stringify(each))", entry)
    page.reload()
    expect(text(page, 0)).to_have_text("上" + seen[1:])


def test_a_full_storage_loses_no_edit_while_the_page_is_open(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server)
    page.evaluate("""() => {
      for (let size = 2 ** 22, n = 0; size >= 1; n += 1)
        try { localStorage[n] = "x".repeat(size) } catch { size /= 2 }
    }""")
    page.keyboard.insert_text("欧阳锋")
    expect(page.locator("#setbacks")).to_contain_text("storage is full")
    with serving(workspace, port=server.port) as server:
        saved(page)
        assert server.texts()[0].startswith("欧阳锋")


@pytest.mark.parametrize("seed", range(3))
def test_what_was_shown_is_what_is_saved_through_outages_and_reloads(workspace, tabs, seed):
    chance, letters = random.Random(seed), map(chr, count(LETTERS.start))

    def typed(lines):
        return [[each for each in line if ord(each) in LETTERS] for line in lines]

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    def act():
        go(page, chance.randrange(page.locator(".row").count()), chance.randrange(5))
        keys = ["Delete", "Control+Enter", "Alt+m", "Control+y", *["Control+z"] * 2]
        key = chance.choice([*keys, "+", "+", *[""] * 5])
        if key:
            press(page, key)
        if key in ("+", ""):
            page.keyboard.insert_text("".join(next(letters) for _ in range(chance.randint(1, 3))))
        if key == "+":
            press(page, "Enter")

    with ExitStack() as running:
        server = running.enter_context(serving(workspace))
        page = tabs(server)
        for _ in range(4):
            intercept_edits(page, lose_the_reply, times=1)
            for _ in range(3):
                act()
            saved(page)
            page.unroute(EDITS)
            running.close()
            expect(page.locator(".saved")).to_contain_text("Offline")
            for _ in range(8):
                act()
            shown, reloads = typed(texts(page)), chance.random() < 0.5
            if reloads:
                page.goto("about:blank")
            server = running.enter_context(serving(workspace, port=server.port))
            if reloads:
                page.goto(f"{server.page}#/1")
            saved(page)
            assert typed(server.texts()) == shown
            expect(page.locator(".row .text")).to_have_text(server.texts())
    assert any(shown)
