"""Search, clean text and the form of numbers, in the page."""

from browsing import go, press, saved, text
from playwright.sync_api import expect
from serving import serving


def test_a_hit_plays_from_its_word_and_back_keeps_the_search(server, tabs):
    page = tabs(server, "")
    page.get_by_placeholder("Search").fill("章雯博 负责")
    expect(page.locator(".hit mark")).to_have_text(["张文博", "负责"])
    expect(page.locator(".hit")).to_contain_text("Sounds alike")
    page.locator(".hit").dblclick()
    expect(page.locator(".row.current")).to_contain_text("这个问题")
    expect(text(page, 2).locator(".playing")).to_be_visible()
    page.go_back()
    expect(page.locator(".hit")).to_have_count(1)


def test_a_search_with_the_server_stopped_is_made_when_it_is_back(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server, "")
    page.get_by_placeholder("Search").fill("预算")
    expect(page.get_by_text("server", exact=False).first).to_be_visible()
    with serving(workspace, port=server.port):
        expect(page.locator(".hit mark")).to_have_text("预算")


def test_the_switch_strikes_out_what_an_export_leaves_out(server, workspace, tabs):
    page, other = tabs(server), tabs(server)
    page.get_by_role("button", name="Clean").click()
    go(other, 1, 0)
    press(other, "+")
    other.keyboard.insert_text("呃，")
    press(other, "Enter")
    saved(other)
    expect(text(page, 1).locator("s")).to_have_text(["呃", "，"])
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator("button[value=md]").click()
    assert "进度。今天下午" in download.value.path().read_text("utf-8")
    assert workspace.utterance(2).text.startswith("呃，今天")


def test_one_key_switches_the_number_at_the_cursor(server, tabs):
    page, other = tabs(server), tabs(server)
    go(page, 4, 3)
    press(page, "Alt+n")
    expect(text(other, 4)).to_have_text("这本书三十五元，比去年贵了20%。")
    press(page, "Alt+n", "Alt+n", "Alt+n")
    saved(page)
    expect(text(other, 4)).to_have_text("这本书35元，比去年贵了20%。")
    press(page, "Home", "Alt+n")
    expect(page.get_by_text("There is no number at the cursor")).to_be_visible()
