"""The page as a live captioner uses it. Chromium's microphone plays synthetic speech."""

import re

from playwright.sync_api import expect
from serving import serving, until
from sounds import TEXTS, bare

# Keeps every track that the page is given, so that a test can see which are still open.
WATCH_TRACKS = """
window.tracks = [];
for (const name of ["getUserMedia", "getDisplayMedia"]) {
  const open = navigator.mediaDevices[name].bind(navigator.mediaDevices);
  navigator.mediaDevices[name] = (wanted) =>
    open(wanted).then((media) => (tracks.push(...media.getTracks()), media));
}
"""


def open_tracks(page):
    return page.evaluate("tracks.filter((each) => each.readyState === 'live').length")


def library(tabs, server, **preferences):
    page = tabs(server, "", **preferences)
    page.evaluate(WATCH_TRACKS + "null")
    return page


def test_a_double_click_begins_one_recording_that_stop_ends(server, tabs):
    page = library(tabs, server)
    page.get_by_role("button", name="Record live").dblclick()
    expect(page.locator(".tail")).to_be_visible()
    page.locator(".back").click()
    page.get_by_role("button", name="Stop").click()
    until(lambda: open_tracks(page) == 0)
    server.finished(2)
    assert len(server.call("GET", "recordings")) == 2


def test_without_the_server_no_microphone_stays_open(workspace, tabs):
    with serving(workspace) as server:
        page = library(tabs, server)
    expect(page.locator(".note")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Record live").click()
    expect(page.locator("dialog")).to_contain_text("cannot be reached")
    assert (page.evaluate("tracks.length"), open_tracks(page)) == (1, 0)


def test_sound_of_an_outage_is_counted_and_outlasts_the_page(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server, "")
        page.get_by_role("button", name="Record live").click()
        until(lambda: page.wait_for_timeout(50) or page.url.endswith("/2"))
        page.wait_for_timeout(1500)
    expect(page.locator(".saved")).to_contain_text("s of sound")
    page.locator(".back").click()
    expect(page.locator(".alone")).to_contain_text("cannot be reached")
    expect(page.locator(".waiting")).to_have_text(re.compile(r"^1\d s of sound is waiting"))
    page.close()
    with serving(workspace, port=server.port) as server:
        page = tabs(server, "")
        until(lambda: page.wait_for_timeout(50) or len(server.texts(2)) == 2)
        texts = [bare(each["text"]) for each in server.finished(2)]
        assert [texts[0][-6:], texts[1]] == [bare(TEXTS["weather"])[-6:], bare(TEXTS["travel"])]
        expect(page.locator("#recorder")).to_be_hidden()


def test_leaving_a_recording_in_an_outage_comes_right_with_the_server(workspace, tabs):
    with serving(workspace) as server:
        page = tabs(server)
    page.locator(".back").click()
    expect(page.locator(".alone")).to_be_visible()
    with serving(workspace, port=server.port):
        expect(page.locator(".card")).to_contain_text("meeting.flac")


def test_an_audience_never_sees_the_list(server, tabs):
    page = tabs(server, "/1/captions")
    expect(page.locator(".lines")).to_contain_text("预算")
    server.call("DELETE", "recordings/1")
    expect(page.locator("#view")).to_have_text("The captions have ended")
    page.reload()
    expect(page.locator("#view")).to_have_text("The captions have ended")


def test_a_refused_microphone_gets_advice(server, tabs):
    page = tabs(server, "", language="zh")
    page.evaluate("""() => void (navigator.mediaDevices.getUserMedia = () =>
      Promise.reject(new DOMException("Permission denied", "NotAllowedError")))""")
    page.get_by_role("button", name="实时录音").click()
    expect(page.locator("dialog")).to_contain_text("地址栏左边")


def test_the_computers_sound_is_recorded_with_the_microphone(server, workspace, tabs):
    page = library(tabs, server, source="computer")
    # The first recording stands in for a call that is heard in a shared tab.
    page.evaluate("""() => void (navigator.mediaDevices.getDisplayMedia = async () => {
      const context = new AudioContext();
      const sound = await (await fetch("api/recordings/1/sound?start=14&length=5")).arrayBuffer();
      const [source, out] = [context.createBufferSource(), context.createMediaStreamDestination()];
      source.buffer = await context.decodeAudioData(sound);
      source.connect(out);
      source.start(context.currentTime + 10);
      tracks.push(...out.stream.getTracks());
      return out.stream;
    })""")
    page.get_by_role("button", name="Record live").click()
    expect(page.locator(".rows")).to_contain_text(re.compile("天气.*去年"), timeout=90_000)
    page.get_by_role("button", name="Stop").click()
    until(lambda: open_tracks(page) == 0)
