"""The page as a subtitler uses it."""

import pytest
from browsing import go, press, saved, text
from playwright.sync_api import expect
from serving import until
from sounds import save_video, speech


def cues(server):
    return server.call("GET", "recordings/1/cues", {"line_width": 8, "speakers": "false"})


@pytest.fixture
def page(server, tabs):
    page = tabs(server, line_width="8")
    page.get_by_role("button", name="Subtitles").click()
    return page


def test_one_key_joins_two_cues_and_parts_them_again(server, page):
    before = cues(server)
    go(page, 2, 12)
    expect(page.locator(".cue")).to_have_text("他明天会来。")
    press(page, "Alt+b")
    expect(page.locator(".cue")).to_contain_text("负责，\n他明天会来。", use_inner_text=True)
    press(page, "Alt+b", "Alt+b", "Alt+b")
    saved(page)
    assert cues(server) == before


def test_an_end_is_set_on_the_cue_at_which_the_sound_was_paused(server, page):
    before = cues(server)
    place = next(n for n, each in enumerate(before) if "2027" in each["text"])
    go(page, 1, 0)
    press(page, "Space")
    page.wait_for_function("() => document.querySelector('.cue').textContent.includes('2027')")
    press(page, "Space", "Alt+]")
    saved(page)
    after = cues(server)
    assert [n for n, each in enumerate(after) if each != before[n]] == [place]
    assert after[place]["end"] < before[place]["end"]


def test_traditional_text_is_shown_and_can_be_corrected(server, page):
    go(page, 0, 3)
    page.keyboard.insert_text("赖岳谦")
    press(page, "F2")
    page.keyboard.insert_text("赖经理")
    press(page, "Enter")
    page.get_by_role("button", name="Export").click()
    page.get_by_label("Script").select_option("traditional")
    page.locator("dialog").get_by_label("Speakers").select_option("true")
    press(page, "Escape")
    expect(text(page, 0)).to_contain_text("賴嶽謙介紹")
    expect(page.locator(".typing")).to_be_focused()
    go(page, 0, 4)
    page.keyboard.insert_text("岳")
    press(page, "Home")
    expect(page.locator(".cue")).to_contain_text("[賴經理]")
    expect(page.locator(".cue")).to_contain_text("賴岳謙")
    press(page, "Enter")
    saved(page)
    assert server.texts()[0] == "下面请赖岳谦介绍项目进度。"


def test_a_picture_that_is_being_converted_says_so(server, tabs, tmp_path):
    number = server.upload(save_video(tmp_path / "talk.mkv", [(1, speech("meeting"))], 8))
    server.finished(number)
    page, held = tabs(server, ""), []
    page.route("**/video-piece?*", lambda route: held.append(route))
    page.locator(".card a").first.click()
    expect(page.locator(".busy")).to_have_text("Converting the picture…")
    until(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    expect(page.locator(".busy")).to_be_hidden()


def test_a_dragged_end_stops_short_of_crushing_the_next_cue(server, page):
    before, box = cues(server), page.locator(".waveform").bounding_box()
    expect(page.locator(".cue")).to_have_text(before[0]["text"])
    y, x = box["y"] + box["height"] - 8, box["x"] + 90 * before[0]["end"]  # pixels a second
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 600, y, steps=3)
    page.mouse.up()
    saved(page)
    first, second, *rest = cues(server)
    assert first["end"] == second["start"] == pytest.approx(before[1]["end"] - 0.5)
    assert rest == before[2:]
