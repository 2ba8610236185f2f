"""Text as it is sent: its numbers and style, minutes, subtitle formats and subtitled video."""

import io
import os
from datetime import datetime

import av
import docx
import pysubs2
import pytest
from sounds import joined, path_of, save, save_video

from tingzhun import Utterance, Word, Workspace, WorkspaceError
from tingzhun.formats.transcripts.minutes import Heading
from tingzhun.formats.transcripts.rendering import Layout, render, write_file


def talk(*sentences, speaker=None, start=0.0):
    """An utterance for each sentence, whose words are parted by spaces. A number is a pause."""
    for sentence in sentences:
        if not isinstance(sentence, str):
            start += sentence
            continue
        words = []
        for text in sentence.split():
            words.append(Word(text, start, start := start + 0.2 * len(text), (0, 0)))
        yield Utterance(words[0].start, start, speaker, sentence.replace(" ", ""), (*words,), ())


def written(utterances, form, **heading):
    return "".join(render(utterances, form, Layout(heading=Heading(**heading))))


@pytest.fixture
def hesitant(workspace):
    workspace.edit.type(workspace.utterance(2), "嗯，今天今天下午3点半开会，讨论2027年的预算。")
    return workspace


def test_numbers_as_spoken(tingzhun):
    assert "35元" in tingzhun("transcribe", path_of("price")).out
    spoken = tingzhun("transcribe", path_of("price"), "--numbers", "spoken").out
    assert "三十五元" in spoken
    assert "百分之二十" in spoken


def test_clean_text_is_only_shorter(tingzhun):
    verbatim, clean = (
        tingzhun("transcribe", path_of("colloquial"), "--style", style).out
        for style in ("verbatim", "clean")
    )
    assert verbatim.startswith("那个")
    assert clean == verbatim.removeprefix("那个").removeprefix("，")


def test_an_export_in_another_form_leaves_the_stored_text(hesitant, tingzhun):
    stored = hesitant.utterance(2).text
    lines = tingzhun("export", 1, "--style", "clean", "--numbers", "spoken").out.splitlines()
    assert lines[1] == "今天下午三点半开会，讨论二零二七年的预算。"
    assert tingzhun("export", 1).out.splitlines()[1] == hesitant.utterance(2).text == stored


def test_a_switched_number_stays_so_and_can_be_undone(workspace):
    edit = workspace.edit
    spoken = edit.switch_number(workspace.utterance(5), 4)
    assert spoken.text == "这本书三十五元，比去年贵了20%。"
    assert edit.pick(spoken, 0, "这").text == spoken.text
    assert edit.switch_number(workspace.utterance(5), 5).text == "这本书35元，比去年贵了20%。"
    assert edit.undo(1)[0].text == spoken.text
    with pytest.raises(WorkspaceError, match="no number"):
        edit.switch_number(workspace.utterance(5), 0)


def test_a_recordings_numbers_follow_its_setting_but_not_what_was_typed(workspace):
    workspace.edit.type(workspace.utterance(5), "这本书36元，比去年贵了20%。")
    workspace.change_settings(1, numbers="spoken")
    workspace.close()
    with Workspace() as reopened:
        assert reopened.utterance(2).text == "今天下午三点半开会，讨论二零二七年的预算。"
        assert "36元" in reopened.utterance(5).text


def test_one_command_names_a_label(workspace, tingzhun):
    for number in (1, 3):
        workspace.storage.utterances.set_guess(number, "speaker 2")
    assert tingzhun("edit", "name", 1, 2, "主持人").status == 0
    assert [each.speaker for each in workspace.utterances(1)] == ["主持人", None] * 2 + [None]


def test_minutes_from_a_file(tingzhun, tmp_path):
    path = save(tmp_path / "周会.wav", joined("meeting", 4.0, "weather"))
    os.utime(path, (noon := datetime(2026, 3, 5, 12).timestamp(), noon))
    assert tingzhun("transcribe", path, "--output", tmp_path / "a.docx", "--times").status == 0
    document = docx.Document(tmp_path / "a.docx")
    assert round(document.sections[0].page_width.mm) == 210
    assert [(each.style.name, each.text[:15]) for each in document.paragraphs] == [
        ("Title", "周会"),
        ("Subtitle", "Date: 2026-03-0"),
        ("Subtitle", "Length: 00:00:1"),
        ("Body Text", "[00:00:00] 今天下午"),
        ("Body Text", "[00:00:07] 明天的天"),
    ]
    assert 'w:eastAsia="宋体"' in document.styles["Body Text"].element.xml
    assert tingzhun("transcribe", path, "--format", "md").out.startswith("# 周会\n\n- Date: 2026")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--format", "docx"], "--output"),
        (["--output", "a.xyz"], ".docx"),
        (["--output", "a.mkv"], "picture"),
        ([path_of("price"), "--output", "a.txt"], "one recording"),
    ],
)
def test_an_output_that_cannot_be_made_is_refused(
    tingzhun, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    result = tingzhun("transcribe", path_of("yes"), *arguments)
    assert result.status
    assert cause in result.err
    assert not list(tmp_path.glob("a.*"))


def test_a_long_turn_breaks_where_its_subject_changes():
    money = ["今年 的 预算 要 重新 分配， 各 部门 的 预算 都 要 减少。"] * 5
    rooms = ["新 办公室 的 装修 下周 开始， 装修 期间 请 在家 办公。"] * 4
    paragraphs = written(talk(*money, *rooms), "md").split("\n\n")[-2:]
    assert [each.strip() for each in paragraphs] == [
        "".join(own).replace(" ", "") for own in (money, rooms)
    ]


def test_markdown_names_each_turn_and_keeps_text_as_text():
    turns = [*talk("# 好。", "<b>对。", speaker="*甲*"), *talk("[行](x)。", speaker="乙", start=5)]
    assert written(turns, "md", title="a_b") == (
        "# a\\_b\n\n- Speakers: \\*甲\\*、乙\n\n## \\*甲\\*\n\n\\#好。\\<b\\>对。"
        "\n\n## 乙\n\n\\[行\\](x)。\n"
    )


def test_minutes_of_silence_still_open():
    write_file(file := io.BytesIO(), [], "docx", Layout(heading=Heading("空\x00")))
    assert [each.text for each in docx.Document(file).paragraphs] == ["空"]


TURNS = [
    *talk("我们 开始 吧。", 2, "先 看 {预算}。", speaker="甲"),
    *talk("好的。", speaker="乙", start=9),
]


@pytest.mark.parametrize("form", ["srt", "ass"])
def test_a_name_is_shown_only_where_it_changes(form):
    cues = pysubs2.SSAFile.from_string(written(TURNS, form))
    assert [(cue.start, cue.plaintext) for cue in cues] == [
        (0, "[甲]\n我们开始吧。"),
        (3200, "先看｛预算｝。"),
        (9000, "[乙]\n好的。"),
    ]


def test_lrc_clears_its_line_in_a_pause():
    assert written(TURNS, "lrc").splitlines()[:3] == [
        "[00:00.00]甲：我们开始吧。",
        "[00:01.20]",
        "[00:03.20]先看{预算}。",
    ]


def packets(path, kind):
    with av.open(str(path)) as container:
        return [bytes(each) for each in container.demux(**{kind: 0}) if each.size]


@pytest.fixture
def video(tmp_path):
    return save_video(tmp_path / "film.mov", [(2.0, joined("weather"))], 7)


@pytest.mark.parametrize("suffix", ["mkv", "mp4"])
def test_a_video_gets_a_track_and_is_not_encoded_again(tingzhun, video, tmp_path, suffix):
    out = tmp_path / f"a.{suffix}"
    assert tingzhun("transcribe", video, "--output", out).status == 0
    assert packets(out, "video") == packets(video, "video")
    assert b"".join(packets(out, "audio")) == b"".join(packets(video, "audio"))
    with av.open(str(out)) as container:
        header = container.streams.subtitles[0].codec_context
        cues = [
            (float(packet.pts * packet.time_base), each.dialogue.decode())
            for packet in container.demux(subtitles=0)
            for each in packet.decode()
        ]
        assert b",16,&Hffffff," in header.subtitle_header
    assert cues == [(pytest.approx(2, abs=0.2), "明天的天气很好，适合出门散步。")]


def test_a_stored_video_leaves_with_its_corrections(server, video, tmp_path):
    [shown] = server.finished(number := server.upload(video))
    server.edit("replace", shown, number, start=0, stop=1, text="后")
    answer = server.request("GET", f"/api/recordings/{number}/export", {"format": "mkv"})
    (tmp_path / "a.mkv").write_bytes(answer.data)
    assert packets(tmp_path / "a.mkv", "subtitles")[0].decode().startswith("后天的天气")
    refused = server.request("GET", "/api/recordings/1/export", {"format": "mp4"})
    assert (refused.status, "picture" in refused.data.decode()) == (400, True)


def test_align_keeps_the_second_language(tingzhun, tmp_path):
    cues = (
        "明天的天气很好。适合出门散步。\nFine tomorrow. Go for a walk.",
        "Profit grew.\n公司今年的净利润大幅增长。",
    )
    (script := tmp_path / "a.srt").write_text(
        "".join(f"1\n00:00:00,000 --> 00:00:01,000\n{cue}\n\n" for cue in cues), "utf-8"
    )
    audio = save(tmp_path / "a.wav", joined(2.0, "weather", 1.0, "profit", 1.0))
    timed = tingzhun("align", audio, script, "--store").out
    assert [cue.plaintext for cue in pysubs2.SSAFile.from_string(timed)] == [
        cues[0],
        "公司今年的净利润大幅增长。\nProfit grew.",
    ]
    assert tingzhun("export", 1, "--format", "srt").out == timed
