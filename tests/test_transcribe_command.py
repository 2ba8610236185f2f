"""`tingzhun transcribe`"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from sounds import TEXTS, bare, joined, path_of, save, save_video, silence

PROFIT, WEATHER = TEXTS["profit"], TEXTS["weather"]


def test_text_is_all_that_is_printed(tingzhun):
    assert tingzhun("transcribe", path_of("profit"))[:2] == (0, f"{PROFIT}\n")


def test_the_example_in_the_readme(tingzhun):
    root = Path(__file__).parent.parent
    result = tingzhun("transcribe", root / "examples" / "meeting.opus")
    assert "2027" in result.out
    assert result.out in (root / "README.md").read_text("utf-8")


def test_json(tingzhun):
    result = json.loads(tingzhun("transcribe", path_of("price"), "--format", "json").out)
    [utterance] = result["utterances"]
    assert result["text"] == utterance["text"] == "".join(w["text"] for w in utterance["words"])
    assert utterance.keys() == {
        "start",
        "end",
        "speaker",
        "text",
        "words",
        "columns",
        "terms",
        "conflicts",
        "question",
        "grammar",
    }
    [percent] = [word for word in utterance["words"] if word["text"].startswith("20%")]
    columns = utterance["columns"][slice(*percent["columns"])]
    assert "".join(column["candidates"][0]["text"] for column in columns) == "百分之二十"
    assert columns[0].keys() == {"start", "end", "candidates"}
    assert columns[0]["candidates"][0]["probability"] > 0.9


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_ffmpeg_reads_our_subtitles(tingzhun, tmp_path, kind):
    talk = save(tmp_path / "talk.wav", joined(2, "travel", 1, "profit"))
    options = "--format", kind, "--output-dir", tmp_path, "--line-width", 14
    assert tingzhun("transcribe", talk, *options)[:2] == (0, "")
    with av.open(str(tmp_path / f"talk.{kind}")) as file:
        cues = [(float(p.pts * p.time_base), bytes(p).decode()) for p in file.demux() if p.size]
    assert [text for _, text in cues] == ["我们先坐火车去北京，", "再坐飞机去上海。", PROFIT]
    assert cues[0][0] == pytest.approx(2, abs=0.1)


def test_candidates_are_shown_under_the_text(tingzhun):
    text, first_row, *_ = tingzhun("transcribe", path_of("hair"), "--candidates").out.splitlines()
    assert "".join(re.findall(r"(\w) \d+", first_row)) in text
    assert re.match(r"[他她] \d+ +发 \d+", first_row)


def test_candidates_stay_out_of_printed_json(tingzhun):
    result = tingzhun("transcribe", path_of("profit"), "--candidates", "--format", "json")
    assert json.loads(result.out)["text"] == PROFIT
    assert "润" in result.err


def test_a_written_lattice_gives_the_same_columns_back(tingzhun, tmp_path):
    result = tingzhun("transcribe", path_of("hair"), "--format", "json", "--lattice", tmp_path)
    [utterance] = json.loads(result.out)["utterances"]
    again = json.loads(tingzhun("candidates", tmp_path / "hair-0001.slf", "--format", "json").out)
    for ours, theirs in zip(utterance["columns"], again["columns"], strict=True):
        assert theirs["start"] == pytest.approx(ours["start"], abs=0.01)
        assert theirs["candidates"][0] == pytest.approx(ours["candidates"][0], abs=0.002)


def test_bad_files_get_one_line_each_and_the_rest_finish(tingzhun, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("这不是录音", "utf-8")
    (tmp_path / "folder").mkdir()
    (tmp_path / "header.wav").write_bytes(save(tmp_path / "x.wav", silence(1)).read_bytes()[:78])
    with av.open(str(tmp_path / "mute.mp4"), "w") as film:
        video = film.add_stream("mpeg4", 1, width=16, height=16)
        picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        film.mux([*video.encode(picture), *video.encode(None)])
    causes = {
        "missing.wav": "No such file",
        "empty.wav": "is empty",
        "notes.mp3": "not an audio or video file",
        "folder": "no audio or video files",
        "header.wav": "no sound",
        "mute.mp4": "no audio track",
    }
    out = tmp_path / "out"
    bad = [tmp_path / name for name in causes]
    result = tingzhun("transcribe", *bad, path_of("profit"), "--output-dir", out)
    assert result.status == 1
    assert "wrote" in result.err.splitlines()[-1]
    for line, (name, cause) in zip(result.err.splitlines()[:-1], causes.items(), strict=True):
        assert name in line
        assert cause in line
    assert {path.name: path.read_text("utf-8") for path in out.iterdir()} == {
        "profit.txt": f"{PROFIT}\n"
    }


def test_a_folder_gives_every_recording_under_it(tingzhun, tmp_path):
    (tmp_path / "day 2").mkdir()
    shutil.copy(path_of("profit"), tmp_path / "a.recording")
    save_video(tmp_path / "day 2" / "b.mkv", [(0, joined("weather"))], 4)
    (tmp_path / "agenda.txt").write_text("议程", "utf-8")
    (tmp_path / "._a.wav").write_bytes(b"left by macOS")
    result = tingzhun("transcribe", tmp_path, "--format", "json")
    assert result.status == 0
    found = [json.loads(line) for line in result.out.splitlines()]
    assert [(Path(each["file"]).name, bare(each["text"])) for each in found] == [
        ("a.recording", bare(PROFIT)),
        ("b.mkv", bare(WEATHER)),
    ]


def test_no_result_replaces_another_or_an_edited_file(tingzhun, tmp_path):
    inputs = [tmp_path / "a" / "1.wav", tmp_path / "b" / "1.flac"]
    for path, name, codec in zip(inputs, ("profit", "yes"), ("pcm_s16le", "flac"), strict=True):
        path.parent.mkdir()
        save(path, joined(name), codec)
    out = tmp_path / "out"

    def run(*options):
        assert tingzhun("transcribe", *inputs, "--output-dir", out, *options).status == 0
        return {path.name: bare(path.read_text("utf-8")) for path in out.iterdir()}

    assert run() == run() == {"1.txt": bare(PROFIT), "1-2.txt": "好"}
    (out / "1-2.txt").write_text("我改过的", "utf-8")
    assert run() == {"1.txt": bare(PROFIT), "1-2.txt": "我改过的", "1-3.txt": "好"}
    assert run("--overwrite")["1-2.txt"] == "好"


def test_silence_says_so_and_succeeds(tingzhun, tmp_path):
    result = tingzhun("transcribe", save(tmp_path / "quiet.wav", silence(2)), "--format", "json")
    assert result.status == 0
    assert json.loads(result.out)["utterances"] == []
    assert "no speech found" in result.err


def test_an_awkward_path_on_a_gbk_console(tmp_path):
    name = "会议 100%d😀.opus" if os.name == "nt" else "http:会议 10:30 100%d😀.opus"
    shutil.copy(path_of("profit"), tmp_path / name)
    result = subprocess.run(
        [sys.executable, "-m", "tingzhun", "transcribe", name, path_of("yes")],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "gbk"},
        capture_output=True,
        check=True,
    )
    assert PROFIT in result.stdout.decode("utf-8")


@pytest.mark.parametrize("code_page", ["gbk", "big5"])
def test_redirected_subtitles_are_utf_8(workspace, code_page):
    command = sys.executable, "-m", "tingzhun", "export", "1", "--format", "vtt"
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": code_page})
    assert "3点半开会" in output.decode("utf-8")
