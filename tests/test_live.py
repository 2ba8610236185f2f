import json
import subprocess
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import av
import numpy as np
import pytest
from serving import messages_until, pcm, serving, until
from sounds import RATE, TEXTS, bare, joined, path_of, save, speech

from tingzhun import Guidance, Workspace
from tingzhun.audio.decoding import decode_whole

STOP = json.dumps({"type": "stop"})


def finals(messages):
    return [each["text"] for each in messages if each["type"] == "final"]


def test_partials_come_while_speech_goes_on_and_the_final_is_the_files_text(server, recognizer):
    data = pcm(joined(0.3, "weather", 1.0))
    with server.live() as (socket, ready):
        for start in range(0, len(data), 3200):
            socket.send(data[start : start + 3200])
            time.sleep(0.1)
        messages = messages_until(socket, "final")
        socket.send(STOP)
        messages_until(socket, "done")
    assert any(each["type"] == "partial" and each["text"] for each in messages)
    expected = recognizer.transcribe(np.frombuffer(data, "<i2")).text
    assert finals(messages) == server.texts(ready["recording"]) == [expected]


@pytest.mark.parametrize("has_speaker_model", [True, False])
def test_turbo_stores_streams_and_uploads_with_or_without_a_speaker_model(
    turbo, tmp_path, monkeypatch, has_speaker_model
):
    if not has_speaker_model:  # as with Whisper weights of the user's own
        model = replace(turbo.acoustic_model, speaker_model=None)
        monkeypatch.setattr(turbo, "acoustic_model", model)
    with Workspace(tmp_path, turbo) as workspace:
        with serving(workspace) as server, server.live() as (socket, ready):
            socket.send(pcm(joined(0.3, "weather", 1.0)))
            socket.send(STOP)
            assert messages_until(socket, "done")[-1]["type"] == "done"
            [uploaded] = server.finished(server.upload(path_of("profit")))
        assert uploaded["text"] == TEXTS["profit"]
        [draft] = workspace.utterances(ready["recording"])
        assert bare(draft.text) == bare(TEXTS["weather"])
        assert workspace.edit.set_speaker(draft, "主持人").speaker == "主持人"


@pytest.mark.parametrize("encoding", ["mulaw", "alaw"])
def test_a_telephone_turn_with_a_pack_stores_nothing(server, tmp_path, encoding, recognizer):
    path = save(tmp_path / "call.wav", speech("right"), f"pcm_{encoding}", 8000)
    with av.open(str(path)) as container:
        data = b"".join(map(bytes, container.demux()))
    settings = {"encoding": encoding, "sample_rate": 8000, "domain": "yunnan-tourism"}
    with server.live(store=False, partials=False, **settings) as (socket, ready):
        socket.send(data)
        socket.send(json.dumps({"type": "end_turn"}))
        final, _ = messages_until(socket, "turn_ended")
    guidance = Guidance.load(domain="yunnan-tourism")
    assert bare(final["text"]) == bare(recognizer.transcribe(path, guidance=guidance).text)
    assert final["terms"]
    assert ready["recording"] is None
    assert len(server.call("GET", "recordings")) == 1


def test_a_dropped_connection_loses_no_sound_and_can_be_taken_up(server, workspace):
    first, second = pcm(joined("weather", 1.0)), pcm(joined("travel", 0.5))
    with server.live() as (socket, ready):
        socket.send(first)
        messages_until(socket, "saved")
        with server.live(recording=ready["recording"]) as (again, resumed):
            assert resumed["saved"] == pytest.approx(len(first) / 2 / RATE)
            again.send(second[:1001])  # in the middle of a sample
            again.send(second[1001:])
    number = ready["recording"]
    until(lambda: len(server.texts(number)) == 2)
    assert bare(server.finished(number)[0]["text"]) == bare(TEXTS["weather"])
    saved = decode_whole(workspace.recordings.get(number).audio)[:, 0]
    assert np.array_equal(saved * 32768, np.frombuffer(first + second, "<i2"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"encoding": "mp3"}, "encoding"), ({"recording": 1}, "is a file"), ({"stor": False}, "stor")],
)
def test_bad_settings_are_named(server, settings, cause):
    with server.live(**settings) as (_, first):
        assert cause in first["error"]["message"]


def test_listen_reads_standard_input():
    command = [sys.executable, "-m", "tingzhun", "listen", "-"]
    result = subprocess.run(command, input=pcm(joined("weather", 1.0, "yes")), capture_output=True)
    assert list(map(bare, result.stdout.decode().splitlines())) == [bare(TEXTS["weather"]), "好"]


def test_the_example_client(server):
    script = Path(__file__).parents[1] / "examples" / "live_client.py"
    address = f"ws://127.0.0.1:{server.port}"
    output = subprocess.check_output([sys.executable, script, path_of("route"), address])
    assert "丽江" in output.decode()


@pytest.mark.parametrize("cuts", [[1.9], [1.9, 3.3], [0.2, 4.6, 5.2], [3.9, 7.1]])
def test_an_interrupted_stream_gives_the_text_of_an_unbroken_one(workspace, recognizer, cuts):
    data = pcm(joined(0.3, "meeting", 1.0, "travel", 1.0))
    edges, settings = [0, *(2 * round(cut * RATE) for cut in cuts), len(data)], {}
    for start, stop in pairwise(edges):
        with serving(workspace) as server:
            with server.live(**settings) as (socket, ready):
                settings = {"recording": ready["recording"]}
                assert ready["saved"] == start / 2 / RATE
                socket.send(data[start:stop])
                socket.send(STOP if stop == len(data) else b"")
                if stop == len(data):
                    messages_until(socket, "done")
            lines = server.finished(ready["recording"])  # as a cut stream is, to its end
    unbroken = recognizer.transcribe(np.frombuffer(data, "<i2")).utterances
    assert [bare(each["text"]) for each in lines] == [bare(each.text) for each in unbroken]
    assert all(one["end"] <= other["start"] for one, other in pairwise(lines))


@pytest.mark.parametrize("how", ["edited", "stopped"])
def test_a_cut_sentence_that_was_edited_or_ended_is_not_done_again(server, how):
    data, cut = pcm(joined(0.3, "meeting", 1.0)), 2 * round(2.2 * RATE)
    with server.live() as (socket, ready):
        socket.send(data[:cut])
        socket.send(STOP if how == "stopped" else b"")
        messages_until(socket, "saved")
    [first] = server.finished(number := ready["recording"])
    if how == "edited":
        server.edit("replace", first, number, start=0, stop=1, text="明")
    [first] = server.utterances(number)
    with server.live(recording=number) as (socket, _):
        socket.send(data[cut:])
        socket.send(STOP)
        messages_until(socket, "done")
    kept, rest = server.finished(number)
    assert kept["text"] == first["text"]
    assert (kept["end"] <= rest["start"], bare(rest["text"])[-2:]) == (True, "预算")


def test_speakers_are_labelled_while_the_stream_runs(server):
    names = "meeting", "travel", "price", "scenery", "together"
    with server.live() as (socket, ready):
        socket.send(pcm(joined(*(part for name in names for part in (name, 1.0)))))
        until(
            lambda: (
                [(u["label"] or "")[-1:] for u in server.utterances(ready["recording"])]
                == [*"12121"]
            )
        )
        assert server.call("GET", f"recordings/{ready['recording']}")["state"] == "live"


def test_a_microphone_that_does_not_start_is_one_line_of_error(tingzhun, monkeypatch):
    class PortAudioError(Exception):
        pass

    def start():
        raise PortAudioError("Device unavailable")

    microphone = MagicMock(samplerate=16_000, **{"__enter__.side_effect": start})
    library = SimpleNamespace(PortAudioError=PortAudioError, RawInputStream=lambda **_: microphone)
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    result = tingzhun("listen")
    assert result.status == 1
    assert "does not start (Device unavailable)" in result.err
