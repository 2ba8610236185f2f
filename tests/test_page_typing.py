"""Where typed text goes in the page, whatever else happens meanwhile."""

import pytest
from browsing import EDITS, compose, go, intercept_edits, press, saved, text, texts
from playwright.sync_api import expect
from serving import until


def test_typing_overwrites_a_column_for_each_character(server, tabs):
    page, before = tabs(server), server.texts()
    for row, column, typed, wanted in [
        (1, 14, "八", "今天下午3点半开会，讨论2028年的预算。"),
        (1, 11, "二零二七", "今天下午3点半开会，讨论二零二七年的预算。"),
        (1, 10, "论三", "今天下午3点半开会，讨论3027年的预算。"),
        (1, 12, "2030", "今天下午3点半开会，讨论2030年的预算。"),
        (4, 13, "half", "这本书35元，比去年贵了half。"),
        (3, 6, "视窗", "这台电脑装了视窗和Linux。"),
        (3, 6, "窗和林", "这台电脑装了窗和林。"),
        (4, 3, "￥", "这本书￥35元，比去年贵了20%。"),
        (0, 0, "《", "《下面请张文博介绍项目进度。"),
    ]:
        go(page, row, column)
        page.keyboard.insert_text(typed)
        saved(page)
        assert server.texts()[row] == texts(page)[row] == wanted
        press(page, "Control+z")
        saved(page)
        assert server.texts() == before


def test_a_sign_at_the_start_is_not_overwritten_with_its_character(server, tabs):
    page = tabs(server)
    page.keyboard.insert_text("“")
    saved(page)
    page.keyboard.insert_text("上")
    saved(page)
    assert server.texts()[0].startswith("“上面")


@pytest.mark.parametrize(
    ("others", "wanted"),
    [
        (
            {"start": 0, "stop": 0, "text": "关于预算"},
            "关于预算这个问题以后由张文博主持，他明天会来。",
        ),
        ({"start": 0, "stop": 4, "text": ""}, "以后由张文博主持，他明天会来。"),
    ],
)
def test_a_composition_keeps_its_characters_while_another_edits(server, tabs, others, wanted):
    page = tabs(server)
    go(page, 2, 10)
    compose(page, "zhuchi")
    server.edit("replace", server.utterances()[2], **others)
    expect(text(page, 2)).to_have_text(server.texts()[2])
    page.keyboard.insert_text("主持")
    saved(page)
    assert server.texts()[2] == wanted


def test_a_composition_over_what_another_types_meanwhile_is_a_clash(server, tabs):
    page = tabs(server)
    go(page, 2, 10)
    compose(page, "zhuchi")
    server.edit("replace", server.utterances()[2], start=10, stop=12, text="分管")
    expect(text(page, 2)).to_contain_text("分管")
    page.keyboard.insert_text("主持")
    expect(page.locator(".clash .sample")).to_contain_text(["分管", "主持"])
    page.locator(".clash .side").first.get_by_role("button").click()
    expect(text(page, 2)).to_contain_text("分管")


def test_an_open_box_keeps_its_line_while_the_sound_plays_on(server, tabs):
    page = tabs(server)
    go(page, 0, 11)
    press(page, "Space", "=")
    expect(text(page, 1).locator(".playing")).to_be_visible()
    page.keyboard.insert_text("展")
    press(page, "Enter")
    saved(page)
    assert server.texts()[0] == "下面请张文博介绍项目进展。"


def test_keys_that_an_input_method_passes_on_unnamed_are_commands(server, tabs):
    page, before = tabs(server), server.texts()[0]
    devtools = page.context.new_cdp_session(page)

    def unnamed(key):
        event = {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229}
        devtools.send("Input.dispatchKeyEvent", event)
        page.keyboard.insert_text(key)

    go(page, 0, 3)
    second = page.locator(".candidates button").nth(1).evaluate("b => b.lastChild.textContent")
    unnamed("2")
    unnamed(" ")
    expect(page.locator(".row .playing")).to_be_visible()
    saved(page)
    assert (server.texts()[0][3], len(server.texts()[0])) == (second, len(before))
    unnamed("=")
    expect(page.locator(".typing")).to_have_attribute("data-box", "replace")


def test_undo_after_replace_all_goes_to_the_text(server, tabs):
    page, before = tabs(server), server.texts()
    press(page, "Control+f")
    page.keyboard.insert_text("张文博")
    page.get_by_placeholder("Replace with").fill("张文博先生")
    page.get_by_role("button", name="Replace all").dblclick()
    saved(page)
    assert server.texts()[0] == "下面请张文博先生介绍项目进度。"
    press(page, "Control+z")
    saved(page)
    assert server.texts() == before
    expect(page.get_by_placeholder("Replace with")).to_have_value("张文博先生")


def test_a_tab_undoes_its_own_edit_even_after_a_reload(server, tabs):
    one, other = tabs(server), tabs(server)
    one.keyboard.insert_text("上")
    saved(one)
    go(other, 0, 10)
    other.keyboard.insert_text("情况")
    saved(other)
    one.reload()
    expect(one.locator(".row.current")).to_contain_text("情况")
    press(one, "Control+z")
    expect(text(other, 0)).to_have_text("下面请张文博介绍项目情况。")


def test_a_file_of_terms_adds_to_the_box_and_a_suggestion_shows_what_differs(
    server, workspace, tabs, tmp_path
):
    workspace.mark_played(workspace.utterance(3))
    (tmp_path / "names.txt").write_text("章雯博\n", "utf-8")
    page = tabs(server)
    page.get_by_role("button", name="Terms").click()
    page.locator("textarea").first.fill("预算")
    page.locator("dialog input[type=file]").first.set_input_files(tmp_path / "names.txt")
    expect(page.locator("textarea").first).to_have_value("预算\n章雯博")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".suggestion ins")).to_have_text("章雯")
    go(page, 2, 0)
    page.keyboard.insert_text("那")
    expect(page.locator(".suggestion")).to_contain_text("那个问题以后由章雯博")
    press(page, "Alt+a")
    until(lambda: page.wait_for_timeout(20) or server.texts()[2].startswith("那个问题以后由章雯博"))


def test_a_clash_waits_for_the_end_of_a_composition(server, tabs):
    page = tabs(server)
    intercept_edits(page, lambda route: route.abort())
    page.keyboard.insert_text("上")
    server.edit("replace", server.utterances()[0], start=0, stop=1, text="前")
    compose(page, "zhou")
    with page.expect_response(EDITS):
        page.unroute(EDITS)
    page.wait_for_timeout(300)
    page.keyboard.insert_text("周")
    page.locator(".clash .side").last.get_by_role("button").click()
    saved(page)
    assert server.texts()[0].startswith("上周请")
