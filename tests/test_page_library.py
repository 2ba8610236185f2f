"""The list of recordings, the speakers' panel, and the way in."""

import os
import re
import subprocess
import sys

import pytest
from browsing import press, saved
from playwright.sync_api import expect
from serving import serving, until
from sounds import joined, path_of, save

# WCAG's contrast between the doubtful text's colour and each ground that it may have.
CONTRASTS = """() => {
  const style = getComputedStyle(document.documentElement);
  const light = (name) => {
    const pen = Object.assign(document.createElement("canvas").getContext("2d"), {
      fillStyle: style.getPropertyValue(name),
    });
    const parts = pen.fillStyle.match(/\\w\\w/g).map((each) => parseInt(each, 16) / 255);
    const [r, g, b] = parts.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  return ["--ground", "--paper", "--tint", "--doubt-tint", "--change-tint"]
    .map((name) => light(name) / light("--doubt"))
    .map((ratio) => Math.max(ratio, 1 / ratio));
}"""


def test_a_refused_upload_stays_with_its_reason_in_chinese(server, tabs, tmp_path):
    (tmp_path / "笔记.mp3").write_text("not sound" * 99)
    page = tabs(server, "", language="zh")
    page.clock.install()
    page.set_input_files("input[type=file]", tmp_path / "笔记.mp3")
    expect(page.locator(".upload .fault")).to_have_text("不是音频或视频文件（数据无效）")
    page.clock.run_for(10_000)
    page.locator(".upload").get_by_title("移除").click()
    expect(page.locator(".upload")).to_have_count(0)


def test_rows_show_their_turn_and_progress_during_a_search(server, tabs, tmp_path):
    page = tabs(server, "")
    page.get_by_placeholder("Search").fill("talk")
    long = save(tmp_path / "talk.flac", joined(*["weather", 1.0] * 40), "flac")
    server.upload(long)
    server.upload(path_of("yes"), name="talk 2.opus")
    expect(page.locator(".card").first).to_contain_text("Queued behind 1")
    expect(page.locator(".card").last).to_contain_text(re.compile(r"Recognising \d+% · .* left"))


def test_a_double_click_deletes_one_and_back_does_not_bounce(server, tabs):
    server.upload(path_of("yes"))
    page = tabs(server, "")
    page.locator(".card a").first.click()
    page.get_by_role("button", name="Export").click()
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    page.get_by_role("button", name="Delete").first.dblclick(delay=150)
    expect(page.locator(".card")).to_have_count(1)
    page.go_forward()
    expect(page.locator(".alone")).to_contain_text("has been deleted")
    page.go_back()
    expect(page.locator(".card")).to_have_count(1)
    assert len(server.call("GET", "recordings")) == 1


def test_speakers_are_named_one_after_another(server, tabs):
    server.call("PATCH", "recordings/1", json={"speakers": 2})
    page = tabs(server)
    page.get_by_role("button", name="Speakers").click()
    first, second = (page.locator("dialog input").nth(n) for n in range(2))
    names = "中国科学院声学研究所的王经里", "中国科学院声学研究所的李工"
    first.fill(names[0])
    second.click()
    press(page, "Control+a")
    page.keyboard.type(names[1], delay=40)
    press(page, "Enter")
    page.locator("dialog select").first.select_option("south")
    first.fill(names[0].replace("里", "理"))
    press(page, "Enter", "Escape")
    saved(page)
    known = {each["name"][-3:]: each["accent"] for each in server.call("GET", "speakers")}
    assert known == {"王经理": "south", "的李工": None}
    assert page.locator(".turn .who").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )
    page.get_by_role("button", name="Speakers").click()
    page.locator("dialog select").last.select_option("3")
    expect(page.locator(".toast").last).to_contain_text("Speakers now: 3")


def test_an_export_of_unfinished_text_says_so(server, workspace, tabs):
    workspace.recordings.change(1, is_complete=False)
    page = tabs(server)
    page.get_by_role("button", name="Export").click()
    expect(page.locator("dialog .note")).to_contain_text("has not finished")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_doubtful_text_can_be_read(server, tabs, theme):
    assert min(tabs(server, theme=theme).evaluate(CONTRASTS)) >= 4.5


def test_the_token_is_asked_for_and_remembered(workspace, browser):
    with (
        serving(workspace) as server,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(server.url)
        expect(page.get_by_role("alert")).to_be_hidden()
        for token in ("wrong", "a-long-test-token "):
            page.get_by_label("Token").fill(token)
            press(page, "Enter")
            expect(page.locator(".fault:visible, .card").first).to_be_visible()
        expect(page.locator(".card")).to_contain_text("meeting.flac")
        assert ("token" in page.url, context.cookies()[0]["expires"] > 0) == (False, True)


def test_the_first_run_shows_its_work_in_the_page(browser, tmp_path):
    command = [sys.executable, "-m", "tingzhun", "serve", "--port", "0", "--no-browser"]
    empty = os.environ | {"TINGZHUN_CACHE": str(tmp_path / "cache")}
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, env=empty) as process,
        browser.new_page(locale="zh-CN") as page,
    ):
        try:
            address = re.search(r"http://\S+", process.stderr.readline().decode())[0]
            until(lambda: page.request.get(address.replace("?", "api/server?")).ok)
            page.goto(address)
            expect(page.locator("#notice")).to_contain_text("正在准备模型")
            expect(page.locator(".drop")).to_be_visible()
            assert not list((tmp_path / "cache").glob("lexicon-?"))
        finally:
            process.kill()
