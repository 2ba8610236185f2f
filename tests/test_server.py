import io
import json
import zipfile

import docx
import numpy as np
import pytest
from serving import serving, until
from sounds import TEXTS, bare, joined, path_of, save, save_video, speech

from tingzhun.audio.decoding import decode


def export(server, form, number=1, **query):
    return server.request("GET", f"/api/recordings/{number}/export", {"format": form, **query})


def test_an_upload_is_recognised_found_renamed_and_deleted(server):
    number = server.upload(path_of("weather"), name="../天气 <b>.opus")
    [utterance] = server.finished(number)
    assert bare(utterance["text"]) == bare(TEXTS["weather"])

    def found(search):
        return [each["id"] for each in server.call("GET", "recordings", {"search": search})]

    assert found(utterance["text"][2:6]) == found("<B>") == [number]
    assert found("_") == []
    server.call("PATCH", f"recordings/{number}", json={"name": "预报"})
    server.call("DELETE", f"recordings/{number}")
    assert found("预报") == []
    assert server.call("POST", f"recordings/{number}/restore")["name"] == "预报"


def test_a_file_that_is_no_recording_is_refused_and_not_kept(server, home):
    before = set((home / "audio").iterdir())
    answer = server.request("POST", "/api/recordings", {"name": "notes.mp3"}, body=b"text" * 99)
    assert answer.status == 400
    assert answer.json()["error"]["message"].startswith("notes.mp3: not an audio")
    assert set((home / "audio").iterdir()) == before


def test_recognition_goes_on_after_a_restart(workspace, tmp_path):
    path = save(tmp_path / "long.wav", joined("weather", 1.0, "travel", 1.0, "profit"))
    recording = workspace.recordings.insert("long.wav", [path.read_bytes()], {"channels": "mix"})
    steps = workspace.ingest.steps(recording)
    next(steps)
    steps.close()
    workspace.edit.type(workspace.utterances(recording.id)[0], "改过了。")
    with serving(workspace) as server:
        texts = [each["text"] for each in server.finished(recording.id)]
    assert len(texts) == 3
    assert texts[0] == "改过了。"


def test_an_edit_that_is_sent_twice_is_made_once(server):
    first = server.utterances()[1]
    for _ in range(2):
        answer = server.edit("replace", first, key="k", start=0, stop=0, text="那么")
        assert answer.json()["utterances"][0]["text"] == "那么" + first["text"]


def test_two_authors_clash_and_one_does_not_clash_with_itself(server):
    seen = server.utterances()[1]
    assert server.edit("replace", seen, start=0, stop=2, text="明天").status == 200
    answer = server.edit("replace", seen, author="two", start=0, stop=2, text="后天")
    assert answer.status == 409
    assert answer.json()["theirs"]["text"].startswith("明天")
    assert server.edit("replace", seen, start=2, stop=4, text="上午").status == 200
    assert server.texts()[1].startswith("明天上午")


def test_a_change_by_the_machine_never_invalidates_an_edit(server):
    first, _, third = server.utterances()[:3]
    server.edit("confirm", first, seen="下面请章雯博介绍项目进度。")
    until(lambda: "章雯博" in server.texts()[2])
    last = len(third["text"])
    assert (
        server.edit("replace", third, author="two", start=last - 1, stop=last, text="！").status
        == 200
    )
    assert server.texts()[2].endswith("！")
    # A confirmation is of the text that was seen.
    server.edit("confirm", third, author="two")
    assert server.texts()[2] == third["text"]
    assert "章雯博" in [each["text"] for each in server.call("GET", "words")]


def test_a_pick_reaches_a_watcher(server):
    seen = server.call("GET", "utterances/2")
    [utterance] = seen["utterances"]
    (start, end, *_), second = utterance["cells"][0], utterance["candidates"][0][1][0]
    with server.socket(f"recordings/1/watch?since={seen['stamp']}") as socket:
        assert json.loads(socket.recv(10))["utterances"] == []
        server.edit("pick", utterance, at=(start + end) / 2, start=0, stop=1, text=second)
        [changed] = json.loads(socket.recv(10))["utterances"]
    assert changed["cells"][0][4:] == [second, 1, "picked"]


def test_replacing_everywhere_is_one_step_to_undo(server):
    before = server.texts()
    name = before[0][3:6]
    server.edit("replace_all", old=name, text="老王")
    assert sum("老王" in text for text in server.texts()) == 2
    server.edit("undo")
    assert server.texts() == before


def test_a_gap_can_be_recognised_or_typed_into(server, workspace):
    lost = workspace.utterance(2)
    workspace.storage.utterances.delete(2)
    span = {"at": lost.start, "to": lost.end}
    assert server.edit("fill", **span).json()["utterances"][0]["text"] == lost.text
    assert "already" in server.edit("fill", **span).json()["error"]["message"]
    server.edit("undo")
    [typed] = server.edit("fill", **span, text="今天下午开会。").json()["utterances"]
    assert typed["text"] == "今天下午开会。"
    assert lost.start <= typed["cells"][0][0] < typed["cells"][-1][1] <= lost.end


def test_cue_breaks_and_edges_survive_a_new_search(server, workspace):
    seen = server.utterances()[2]
    server.edit("cue", seen, kind="break", at=seen["cells"][2][0] + 0.01)
    server.edit("cue", seen, kind="start", at=seen["cells"][0][0] + 0.01, to=seen["start"] - 0.25)
    server.call("PATCH", "recordings/1", json={"terms": "章雯博", "topic": "年度预算会议"})
    workspace.background.wait()
    assert ("章雯博" in seen["text"], "章雯博" in server.texts()[2]) == (False, True)
    cues = server.call("GET", "recordings/1/cues", {"start": seen["start"], "length": 1})
    assert cues[0]["lines"][0]["text"] == "这个"
    assert cues[0]["start"] == pytest.approx(seen["start"] - 0.25, abs=0.001)
    assert "\n这个\n" in export(server, "srt").data.decode()


@pytest.mark.filterwarnings("ignore::tingzhun.BadLineWarning")
def test_terms_apply_to_what_is_not_confirmed_and_bad_lines_are_told(server):
    server.edit("confirm", first := server.utterances()[0])
    table = "名称\n章雯博\n".encode("gbk")
    text = server.call("POST", "texts", {"kind": "terms", "name": "名单.csv"}, body=table)["text"]
    answer = server.call("PATCH", "recordings/1", json={"terms": f"{text}\n{'长' * 99}"})
    assert len(answer["problems"]) == 1
    until(lambda: "章雯博" in server.texts()[2])
    assert server.texts()[0] == first["text"]


def test_exports(server, tingzhun, tmp_path):
    assert export(server, "manifest").status == 400
    first = server.utterances()[0]
    server.edit("speaker", first, text="=张<三>")
    server.edit("confirm", first)
    server.call("PATCH", "recordings/1", json={"name": '例会"/ 1.5'})
    minutes = export(server, "docx")
    assert minutes.headers["Content-Disposition"].endswith("%E4%BE%8B%E4%BC%9A__%201.5.docx")
    paragraphs = [each.text for each in docx.Document(io.BytesIO(minutes.data)).paragraphs]
    assert paragraphs[3:6] == ["Speakers: =张<三>", "=张<三>", first["text"]]
    assert "<v =张&lt;三&gt;>" in export(server, "vtt").data.decode()
    assert "。" not in export(server, "srt", punctuation="none").data.decode()
    assert export(server, "json").json()["text"].startswith(first["text"])
    assert export(server, "txt").data.decode() == tingzhun("export", 1).out
    assert tingzhun("export", 1, "--output", tmp_path / "clips.zip").status == 0
    assert tingzhun("export", 1, "--output", tmp_path / "clips.zip").status == 1
    with zipfile.ZipFile(tmp_path / "clips.zip") as archive:
        assert archive.namelist() == ["audio/00001.flac", "manifest.tsv"]
        assert f"{first['text']}\t'=张<三>" in archive.read("manifest.tsv").decode()


def test_any_format_plays_on_the_transcripts_clock(server, tmp_path):
    number = server.upload(save_video(tmp_path / "late.mkv", [(2, speech("weather"))], 8))
    path = f"/api/recordings/{number}"
    sound = server.request("GET", f"{path}/sound", {"start": 1, "length": 2}).data
    samples = np.concatenate(list(decode(io.BytesIO(sound))))[:, 0]
    assert not samples[:15000].any()
    assert np.allclose(samples[16000:], speech("weather")[:16000], atol=1e-3)
    levels = server.request("GET", f"{path}/levels").data
    assert max(levels[:95]) == 0 < max(levels[100:110])
    assert server.request("HEAD", f"{path}/video").status == 200
    assert server.request("HEAD", "/api/recordings/1/video").status == 204
    assert server.request("GET", f"{path}/video-piece", {"start": 1}).data[1:4] == b"\x45\xdf\xa3"


def test_speakers_can_be_described_merged_and_forgotten(server):
    one, other = server.utterances()[:2]
    server.edit("speaker", one, text="小王")
    server.edit("speaker", other, text="王工")
    [speaker] = server.call("PUT", "speakers", json={"name": "小王", "to": "王工"})
    assert [each["label"] for each in server.utterances()[:2]] == [speaker["name"]] * 2
    assert (
        server.call("PUT", "speakers", json={"name": "王工", "accent": "south"})[0]["accent"]
        == "south"
    )
    server.call("DELETE", "speakers", {"name": "王工"})
    assert server.utterances()[0]["label"] is None


def test_speakers_and_terms_can_change_at_once(server):
    server.call("PATCH", "recordings/1", json={"speakers": 1, "terms": "章雯博"})
    until(lambda: "章雯博" in server.texts()[0])


def test_a_request_for_another_workspace_is_refused(server):
    own = server.call("GET", "server")["workspace"]
    assert server.request("DELETE", "/api/recordings/1", {"workspace": "another"}).status == 412
    assert len(server.call("GET", "recordings", {"workspace": own})) == 1


def test_term_lists_are_joined_whole(server):
    def joined_text(*texts):
        return server.call("POST", "term-lists", json={"texts": texts})["text"]

    assert joined_text("预算\n北京", "北京\n章雯博") == "预算\n北京\n章雯博"
    table = joined_text("预算", "term\treading\n单于\tchan2 yu2")
    assert [line.split("\t")[0] for line in table.splitlines()[1:]] == ["预算", "单于"]
    assert "chan2 yu2" in table
