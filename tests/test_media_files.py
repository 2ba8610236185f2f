"""Recordings whose headers lie, that are cut short, have several tracks or come from a phone."""

import io
import struct

import numpy as np
import pysilk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import pcm
from sounds import RATE, TEXTS, bare, joined, save, save_tracks, silence, speech, tune

from tingzhun import AudioError, DamagedAudioWarning, OtherTracksWarning, Workspace
from tingzhun.audio.decoding import decode
from tingzhun.audio.wave_files import wave_bytes, wave_header

BOTH = bare(TEXTS["weather"] + TEXTS["profit"])


def length_of(data):
    """Its samples, and what was said of damage."""
    damage = []
    return sum(map(len, decode(io.BytesIO(data), damage.append))), damage


@pytest.mark.parametrize("stated", [0, RATE])
def test_a_wav_is_read_past_a_stale_header(workspace, tmp_path, stated):
    sound = joined("weather", 1.0, "profit")
    (tmp_path / "a.wav").write_bytes(wave_header(stated) + pcm(sound))
    recording = workspace.add(tmp_path / "a.wav")
    assert bare(workspace.export(recording.id).text) == BOTH
    assert recording.length == pytest.approx(len(sound) / RATE)


@given(stated=st.integers(0, 30_000))
def test_no_stale_size_loses_samples(stated):
    sound = joined(0.5, "weather")
    assert length_of(wave_header(stated) + pcm(sound)) == (len(sound), [])


@pytest.mark.parametrize(
    "tail",
    [b"LIST" + struct.pack("<I", 4001) + bytes(4002), b"ID3\3" + bytes(4000), b"TAG" + bytes(125)],
)
def test_what_follows_a_wavs_samples_is_no_sound(tail):
    assert length_of(wave_bytes(speech("yes")) + tail) == (len(speech("yes")), [])


@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        ("mp3", "libmp3lame", {}),
        ("mp3", "libmp3lame", {"write_xing": "0"}),
        ("opus", "libopus", {}),
        ("caf", "pcm_s16le", {}),
    ],
)
def test_half_a_file_gets_a_warning(tmp_path, suffix, codec, options):
    path = save(tmp_path / f"a.{suffix}", joined("weather", "travel"), codec, **options)
    data = path.read_bytes()
    assert length_of(data)[1] == []
    path.write_bytes(data[: len(data) // 2 + 7])
    with pytest.warns(DamagedAudioWarning, match="only the readable part"):
        assert 0 < sum(map(len, decode(path))) < 0.6 * length_of(data)[0]


@pytest.fixture(params=[silence, tune])
def tracks(request, tmp_path):
    """Its default track has no speech."""
    return save_tracks(tmp_path / "a.mp4", request.param(6), speech("profit"), speech("yes"))


def test_the_track_with_speech_is_taken_and_the_others_are_named(tingzhun, tracks):
    result = tingzhun("transcribe", tracks)
    assert bare(result.out) == bare(TEXTS["profit"])
    assert "3 audio tracks, and only track 2" in result.err
    chosen = tingzhun("transcribe", tracks, "--track", "3")
    assert (bare(chosen.out), "tracks" in chosen.err) == ("好", False)
    assert "the file has 3" in tingzhun("transcribe", tracks, "--track", "4").err


def test_a_track_that_is_marked_as_chinese_comes_first(recognizer, tmp_path):
    sounds = speech("weather"), speech("profit")
    path = save_tracks(tmp_path / "a.mkv", *sounds, languages=("eng", "chi"))
    with pytest.warns(OtherTracksWarning, match="only track 2"):
        assert recognizer.transcribe(path).text == TEXTS["profit"]


def test_a_stored_recording_plays_and_is_heard_again_on_its_track(server, workspace, tracks):
    number = server.upload(tracks)
    [shown] = server.finished(number)
    assert "only track 2" in server.call("GET", f"recordings/{number}")["note"]
    played = server.request("GET", f"/api/recordings/{number}/sound").data
    assert bare(workspace.models.recognizer().transcribe(io.BytesIO(played)).text) == bare(
        shown["text"]
    )
    workspace.configure(cache_megabytes=0)
    assert workspace.edit.pick(workspace.utterance(shown["id"]), 0, "公").text == TEXTS["profit"]
    assert bare(server.finished(server.upload(tracks, track=3))[0]["text"]) == "好"


def test_a_timed_script_keeps_its_track(tingzhun, tracks, tmp_path, home):
    (tmp_path / "script.txt").write_text(TEXTS["profit"], "utf-8")
    assert "Timed 1 of 1" in tingzhun("align", tracks, tmp_path / "script.txt", "--store").err
    with Workspace(home) as workspace:
        assert workspace.recordings.get(1).track == 2


def silk(samples):
    file = io.BytesIO()
    pysilk.encode(io.BytesIO(pcm(samples)), file, RATE, 24_000)
    return file.getvalue()


def test_voice_messages_are_read_and_other_files_are_listed(tingzhun, tmp_path):
    (source := tmp_path / "in").mkdir()
    (source / "a.silk").write_bytes(silk(joined("profit", 0.3)))
    (source / "b.amr").write_bytes(silk(joined("weather", 0.3)).lstrip(b"\2") + b"\xff\xff")
    (source / "c.pcm").write_bytes(pcm(speech("yes")))
    (source / "notes.xyz").write_text("not sound")
    for _ in range(2):
        result = tingzhun("batch", source, "--output-dir", source)
    assert bare("".join((source / f"{n}.txt").read_text("utf-8") for n in "ba")) == BOTH
    assert result.err.endswith(f": {source / 'notes.xyz'}\n0 done, 2 done before, 1 failed\n")
    _, raw, other = (source / "report.tsv").read_text("utf-8").splitlines()
    assert "c.pcm\tfailed\traw PCM does not state its sample rate" in raw
    assert "notes.xyz\tpassed over" in other
    assert "notes.xyz" in tingzhun("transcribe", source).err


def test_a_voice_messages_empty_packets_are_silence():
    data = silk(speech("yes"))
    start = data.index(b"V3") + 2
    assert length_of(data[:start] + bytes(100) + data[start:]) == (length_of(data)[0] + RATE, [])


@given(seed=st.integers(0, 10**6))
def test_a_spoiled_voice_message_is_read_or_refused(seed):
    random, data = np.random.default_rng(seed), np.frombuffer(silk(speech("yes")), "u1").copy()
    data[random.integers(12, len(data), 20)] = random.integers(0, 256, 20)
    try:
        length, _ = length_of(data.tobytes())
    except AudioError:
        return
    assert 0 < length <= len(data) * RATE // 100  # an empty packet is two bytes
