"""Questions through the API, live streams and the page. The speech is synthetic."""

import numpy as np
import pytest
from playwright.sync_api import expect
from serving import messages_until, pcm, serving
from sounds import RATE, joined, path_of, save

from tingzhun.server.service import Offer


@pytest.fixture
def server(workspace, pack):
    with serving(workspace, offer=Offer.of([pack])) as server:
        yield server


def typed(server, text, **more):
    body = {"domain": "sights", "text": text, **more}
    return server.request("POST", "/api/ask", json=body, has_token=False)


def spoken(server, path, endpoint="/api/ask", query=None, **more):
    fields = {"domain": "sights", "file": (path.name, path.read_bytes()), **more}
    return server.request("POST", endpoint, query, fields=fields, has_token=False)


def test_every_interface_gives_one_reply_and_stores_nothing(server):
    before = server.call("GET", "recordings")
    reply = spoken(server, path_of("right")).json()
    [question] = reply["questions"]
    assert (question["type"], question["answer"]) == ("门票", "滇池的门票是10元。")
    assert question["facts"] == [{"subject": "滇池", "relation": "门票(元)", "object": "10"}]
    assert typed(server, reply["text"]).json() == reply
    endpoint = "/v1/audio/transcriptions"
    verbose = spoken(server, path_of("right"), endpoint, response_format="verbose_json").json()
    assert {name: verbose[name] for name in reply} == reply
    with server.live(store=False, domain="sights") as (socket, _):
        socket.send(pcm(joined("right", 1.0)))
        final = messages_until(socket, "final")[-1]
    assert (final["questions"], final["context"]) == (reply["questions"], reply["context"])
    follow_up = typed(server, "怎么去", context=reply["context"]).json()
    assert follow_up["questions"][0]["answer"] == "去滇池：乘44路公交车。"
    assert server.call("GET", "recordings") == before


def test_a_stream_keeps_its_context_and_follows_the_pack(server, pack):
    with server.live(store=False, domain="sights", context={"entities": ["木府"]}) as (socket, _):
        socket.send(pcm(joined("weather", 1.0)))
        assert messages_until(socket, "final")[-1]["context"]["entities"] == ["木府"]
        facts = (pack / "facts.tsv").read_text("utf-8")
        (pack / "facts.tsv").write_text(facts.replace("(元)\t10\n", "(元)\t12\n"), "utf-8")
        socket.send(pcm(joined("right", 1.0)))
        assert messages_until(socket, "final")[-1]["questions"][0]["answer"] == "滇池的门票是12元。"
    assert typed(server, "滇池多少钱").json()["questions"][0]["answer"] == "滇池的门票是12元。"


def test_bad_requests_name_the_cause(server, tmp_path):
    silence = save(tmp_path / "silence.wav", np.zeros(RATE))
    assert spoken(server, silence).json()["questions"][0]["reason"] == "no_speech"
    long = save(tmp_path / "long.wav", np.zeros(61 * RATE))
    refusals = [
        spoken(server, long),
        spoken(server, silence, text="好"),
        spoken(server, silence, context="[1]"),
        spoken(server, silence, domain=""),
        typed(server, "好" * 501),
        typed(server, "好", domain="../sights"),
        server.request("POST", "/api/ask", body=b"{"),
    ]
    assert {each.status for each in refusals} == {400}
    assert [each.json()["error"]["code"] for each in refusals] == [
        "question_too_long",
        "audio_or_text",
        "bad_context",
        "needs_domain",
        "turn_too_long",
        "not_offered",
        "bad_field",
    ]


def test_the_graph_shows_the_reading_that_the_facts_prune(server):
    more = {"query": {"explain": "true"}, "domain": "yunnan-tourism"}
    reply = spoken(server, path_of("zhaotong"), **more).json()
    before, after = reply["graph"].split("Pruned by the facts")
    assert ("宜良县" in before, "宜良县" in after, "彝良县" in after) == (True, False, True)
    assert [term["text"] for term in reply["terms"]] == ["昭通", "彝良县"]
    after = spoken(server, path_of("wrong"), **more).json()["graph"].split("Pruned by the facts")[1]
    assert "丽江" in after


def test_the_page_takes_typed_and_spoken_turns(server, tabs):
    page, other = tabs(server, ""), tabs(server, "/ask")
    page.get_by_role("button", name="Ask a pack").click()
    page.get_by_label("Question").fill("丽江的漓江门票多少钱<b>")
    page.get_by_role("button", name="Ask", exact=True).dblclick()
    expect(page.locator(".answer")).to_have_text(["漓江在桂林，不在丽江。漓江的门票是免费。"])
    expect(page.locator(".reply h2")).to_have_text("丽江的漓江门票多少钱<b>")
    expect(page.locator(".graph svg")).to_contain_text("Pruned by the facts")
    for tab, answer in (page, "漓江：河流。"), (other, "missing_name"):
        tab.get_by_label("Question").fill("它有什么特色")
        tab.keyboard.press("Enter")
        expect(tab.locator(".answer").first).to_contain_text(answer)
    page.keyboard.down("Space")
    expect(page.locator(".talk")).to_have_attribute("aria-pressed", "true")
    page.wait_for_timeout(3500)
    page.keyboard.up("Space")
    expect(page.locator(".reply h2").first).to_contain_text("天气")
    expect(page.locator(".answer").first).to_contain_text("unknown_question")


def test_a_stopped_server_loses_no_typed_question(workspace, pack, tabs):
    with serving(workspace, offer=Offer.of([pack])) as server:
        page = tabs(server, "/ask")
    page.get_by_label("Question").fill("象鼻山在哪")
    page.keyboard.press("Enter")
    expect(page.locator("p.fault")).to_have_text("The server cannot be reached")
    with serving(workspace, port=server.port, offer=Offer.of([pack])):
        page.keyboard.press("Enter")
        expect(page.locator(".answer")).to_have_text("象鼻山在广西桂林。")
