"""The workbench in real Chromium."""

from browsing import EDITS, intercept_edits, press, saved, text
from playwright.sync_api import expect
from serving import serving, until
from sounds import TEXTS, bare, joined, save, save_video, speech


def test_upload_correct_reload_and_export(server, tabs, tmp_path):
    page = tabs(server, "")
    page.set_input_files(
        "input[type=file]", save(tmp_path / "<i>会.wav", joined("meeting", 1.0, "weather"))
    )
    expect(page.locator(".row")).to_have_count(2)
    expect(page.locator("h1")).to_have_text("<i>会.wav")
    second = (
        page.locator(".candidates button").nth(1).evaluate("each => each.lastChild.textContent")
    )
    press(page, "2", "End", "Backspace")
    page.keyboard.insert_text("！")
    press(page, "Enter")
    expect(page.locator(".row.current .playing")).to_be_visible()
    expect(page.locator(".row").nth(1)).to_contain_class("current")
    saved(page)
    page.reload()
    expect(page.locator(".row").first).to_contain_class("confirmed")
    corrected = text(page, 0).inner_text()
    assert (corrected[0], corrected[-1]) == (second, "！")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.click("button[value=txt]")
    assert corrected in download.value.path().read_text("utf-8")
    assert download.value.suggested_filename == "_i_会.txt"


def test_an_input_methods_digits_and_enter_are_not_commands(server, tabs):
    page, before = tabs(server), server.texts()[0]
    press(page, *["ArrowRight"] * 3)
    devtools = page.context.new_cdp_session(page)
    devtools.send(
        "Input.imeSetComposition",
        {"text": "zhangwenbo", "selectionStart": 10, "selectionEnd": 10},
    )
    for key, code in (("2", 229), ("Enter", 229), ("2", 50), ("Enter", 13), ("ArrowRight", 39)):
        devtools.send(
            "Input.dispatchKeyEvent",
            {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": code},
        )
    expect(text(page, 0)).to_have_text(before)
    devtools.send("Input.insertText", {"text": "章雯博"})
    # Safari ends the composition first, and then sends its Enter.
    devtools.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    saved(page)
    first = server.utterances()[0]
    assert (first["text"], first["confirmed"]) == ("下面请章雯博介绍项目进度。", False)
    press(page, "Enter")
    expect(text(page, 2)).to_contain_text("章雯博")
    page.click(".changes")
    expect(page.locator(".row.current .changed").first).to_be_visible()
    page.get_by_role("button", name="Learned").click()
    page.locator(".chip", has_text="章雯博").get_by_role("button", name="✕").click()
    until(lambda: server.call("GET", "words") == [])


def test_insert_split_merge_undo_and_replace(server, tabs):
    page, before = tabs(server), server.texts()
    press(page, "ArrowDown", "+", "2", "5", "Enter", "Home", "Delete")
    press(page, "ArrowRight", "Control+Enter", "a", "m", "Enter")
    expect(page.locator(".row")).to_have_count(6)
    saved(page)
    assert server.texts()[1:3] == ["今", "am" + before[1][2:]]
    press(page, "ArrowUp", "Alt+m", *["Control+z"] * 5)
    expect(text(page, 1)).to_have_text(before[1])
    saved(page)
    assert server.texts() == before
    press(page, "Control+f")
    page.keyboard.insert_text(before[0][3:6])
    page.get_by_placeholder("Replace with").fill("<b>老王")
    expect(page.locator(".find")).to_contain_text("2 found")
    page.get_by_role("button", name="Replace all").click()
    expect(text(page, 2)).to_contain_text("<b>老王")


def test_edits_made_while_the_server_is_down_are_kept(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server)
    page.keyboard.insert_text("欧阳锋")
    expect(page.locator(".saved")).to_contain_text("Offline: 1")
    page.close()
    with serving(workspace, port=server.port) as server:
        expect(text(tabs(server), 0)).to_contain_text("欧阳锋")
        assert server.texts()[0].startswith("欧阳锋")


def test_a_clash_between_two_tabs_shows_both_texts(server, tabs):
    one, other = tabs(server), tabs(server)
    intercept_edits(other, lambda route: route.abort())
    other.keyboard.insert_text("李")
    one.keyboard.insert_text("张")
    until(lambda: server.texts()[0].startswith("张"))
    other.unroute(EDITS)
    expect(other.locator(".clash .sample")).to_contain_text(["张", "李"])
    press(other, "Enter", "Escape")
    other.locator(".clash .side").nth(1).get_by_role("button").click()
    expect(text(one, 0)).to_contain_text("李")


def test_speakers_are_named_and_switched_by_a_key(server, tabs):
    page = tabs(server)
    press(page, "F2")
    page.get_by_placeholder("A new name").fill("主持人")
    press(page, "Enter")
    expect(page.locator(".who").first).to_have_text("主持人")
    press(page, "ArrowDown", "Alt+1")
    until(lambda: page.wait_for_timeout(20) or server.utterances()[1]["speaker"] == "主持人")
    page.get_by_role("button", name="Speakers").click()
    page.locator("dialog select").first.select_option("south")
    until(lambda: server.call("GET", "speakers")[0]["accent"] == "south")


def test_a_gap_shows_and_can_be_recognised(server, workspace, tabs):
    lost = workspace.utterance(2)
    workspace.storage.utterances.delete(2)
    page = tabs(server)
    page.locator(".gap").get_by_role("button", name="Recognise").click()
    expect(text(page, 1)).to_have_text(lost.text)
    expect(page.locator(".gap")).to_have_count(0)


def test_a_video_that_the_browser_cannot_decode_shows_with_its_cue(server, tabs, tmp_path):
    number = server.upload(save_video(tmp_path / "talk.mkv", [(1, speech("meeting"))], 8))
    server.finished(number)
    page = tabs(server, f"/{number}")
    expect(page.locator(".cue")).to_contain_text("今天下午")
    until(lambda: page.locator("video").evaluate("video => video.videoWidth > 0"))
    press(page, "ArrowRight", "ArrowRight", "Alt+b", "Home")
    expect(page.locator(".cue")).to_have_text("今天")


def test_live_with_a_correction_and_captions(server, tabs):
    page = tabs(server, "")
    page.get_by_role("button", name="Record live").click()
    expect(page.locator(".row")).to_have_count(1, timeout=60_000)
    page.keyboard.insert_text("欧")
    captions = tabs(server, "/2/captions")
    expect(captions.locator(".lines p").first).to_contain_text("欧")
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_role("button", name="Stop").click()
    assert bare(server.finished(2)[0]["text"])[:4] == "欧" + TEXTS["weather"][1:4]
