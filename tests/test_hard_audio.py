"""Sound that trips recognisers up."""

import av
import numpy as np
import pytest
from sounds import RATE, TEXTS, bare, joined, path_of, save, save_video, silence, speech, tune

from tingzhun import AudioError, DamagedAudioWarning
from tingzhun.evaluation.metrics import count_errors, normalise

NOISE = np.random.default_rng(0).standard_normal(8 * RATE).astype(np.float32)
TIME = np.arange(8 * RATE) / RATE


def errors(names, text):
    return count_errors(normalise("".join(TEXTS[name] for name in names)), normalise(text)).errors


@pytest.mark.parametrize(
    "sound",
    [
        silence(0),
        silence(0.01),
        silence(8),
        0.01 * NOISE,
        0.05 * np.convolve(NOISE, np.ones(30) / 30, "same") * (1.2 + np.sin(2 * TIME)),
        0.2 * np.sin(2 * np.pi * 50 * TIME) + 0.05 * np.sin(2 * np.pi * 250 * TIME),
        0.3 * np.sin(2 * np.pi * 450 * TIME) * (TIME % 1 < 0.4),
        tune(12),
    ],
    ids=["nothing", "a blip", "silence", "hiss", "room", "hum", "beeps", "music"],
)
def test_no_speech_gives_no_text(each_mode, sound):
    assert each_mode.transcribe(sound).utterances == ()


def test_a_minute_of_music_between_sentences(each_mode):
    text = each_mode.transcribe(joined("profit", 0.3, tune(60), 0.3, "weather")).text
    assert bare(text) == bare(TEXTS["profit"] + TEXTS["weather"])


def test_a_real_repetition_stays(each_mode):
    assert bare(each_mode.transcribe(path_of("repeat")).text) == bare(TEXTS["repeat"])


@pytest.mark.parametrize("name", ["yes", "profit", "weather"])
def test_a_clip_with_no_margin_keeps_both_ends(each_mode, name):
    [utterance] = each_mode.stream([speech(name)])
    assert bare(utterance.text) == bare(TEXTS[name])


def test_two_minutes_with_no_pause(recognizer):
    names = ["profit", "travel", "weather", "question", "together"] * 11
    samples = joined(*names)
    steps = samples[: len(samples) // 320 * 320].reshape(-1, 320)
    sounding = np.convolve(steps.std(axis=1) > 0.004, np.ones(5), "same") > 0
    transcript = recognizer.transcribe(steps[sounding].ravel())
    assert transcript.utterances[-1].end > 120
    assert max(each.end - each.start for each in transcript.utterances) <= 20
    assert len(bare(transcript.text)) == sum(len(bare(TEXTS[name])) for name in names)
    assert errors(names, transcript.text) <= 3


def test_times_hold_across_ten_minutes_of_silence(recognizer):
    first, second = recognizer.transcribe(joined(1, "profit", 600, "weather", 1)).utterances
    first_end = 1 + len(speech("profit")) / RATE
    expected = [1, first_end, first_end + 600, first_end + 600 + len(speech("weather")) / RATE]
    assert [first.start, first.end, second.start, second.end] == pytest.approx(expected, abs=0.1)


def test_times_follow_a_video_whose_sound_starts_late_and_has_a_gap(recognizer, tmp_path):
    video = save_video(tmp_path / "a.mkv", [(2.5, speech("profit")), (11, speech("weather"))], 16)
    with pytest.warns(DamagedAudioWarning, match="6.4 s of sound is missing, first at 4.6 s"):
        starts = [utterance.start for utterance in recognizer.transcribe(video).utterances]
    assert starts == pytest.approx([2.5, 11], abs=0.1)


def test_a_download_that_was_cut_off_is_reported(recognizer, tmp_path):
    path = save(tmp_path / "a.mka", joined("profit", 0.01 * NOISE), "aac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.warns(DamagedAudioWarning, match="the sound ends at"):
        assert recognizer.transcribe(path).text == TEXTS["profit"]


def test_a_wav_file_that_was_cut_off_is_reported(recognizer, tmp_path):
    path = save(tmp_path / "cut.wav", joined("profit", 3.0))
    path.write_bytes(path.read_bytes()[:-50_000])
    with pytest.warns(DamagedAudioWarning, match="cut short"):
        assert recognizer.transcribe(path).text == TEXTS["profit"]


def test_a_recording_past_the_limit_is_refused_at_once(recognizer, tmp_path):
    with av.open(str(tmp_path / "day.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", RATE, layout="mono")
        for hours in (0, 25):
            frame = av.AudioFrame.from_ndarray(np.zeros((1, RATE), np.int16), "s16", "mono")
            frame.sample_rate, frame.pts = RATE, hours * 3600 * RATE
            container.mux(stream.encode(frame))
    with pytest.raises(AudioError, match="limit of 24 hours"):
        recognizer.transcribe(tmp_path / "day.mkv")


def test_corrupt_packets_are_skipped_with_a_warning(recognizer, tmp_path):
    whole = save(tmp_path / "whole.m4a", joined("profit", 0.02 * NOISE, "weather"), "aac")
    data = bytearray(whole.read_bytes())
    data[len(data) * 2 // 5 : len(data) // 2] = b"\xff" * (len(data) // 2 - len(data) * 2 // 5)
    (tmp_path / "damaged.m4a").write_bytes(data)
    with pytest.warns(DamagedAudioWarning, match="damaged.m4a"):
        first, second = recognizer.transcribe(tmp_path / "damaged.m4a").utterances
    assert errors(["profit", "weather"], first.text + second.text) == 0
    assert second.start == pytest.approx(len(speech("profit")) / RATE + 8, abs=0.1)


@pytest.mark.parametrize("pause", [0.2, 1.5])
def test_a_speaker_who_is_20_db_quieter(each_mode, pause):
    samples = joined(0.1 * speech("weather"), pause, "profit", pause, 0.1 * speech("travel"))
    transcript = each_mode.transcribe(samples + np.resize(3e-4 * NOISE, len(samples)))
    assert errors(["weather", "profit", "travel"], transcript.text) == 0


def test_speech_over_music(recognizer):
    samples = joined(2, "weather", 2, "profit", 2)
    music = tune(len(samples) / RATE)
    music *= speech("profit").std() / music.std() / 2
    assert errors(["weather", "profit"], recognizer.transcribe(samples + music).text) == 0


def test_colloquial_speech_in_a_reverberant_room(recognizer):
    response = 0.02 * NOISE[:8000] * np.logspace(0, -3, 8000)
    response[0] = 1
    transcript = recognizer.transcribe(np.convolve(speech("colloquial"), response))
    assert bare(transcript.text) == bare(TEXTS["colloquial"])


@pytest.mark.parametrize("gain", [0.001, 20], ids=["very quiet", "clipped"])
def test_extreme_levels(recognizer, gain):
    samples = (gain * joined(0.5, "profit", 0.5)).clip(-1, 1)
    assert recognizer.transcribe(samples).text == TEXTS["profit"]


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("telephone.wav", "pcm_mulaw", 8000),
        ("studio.wav", "pcm_s24le", 48_000),
        ("float.wav", "pcm_f32le", 44_100),
        ("lossless.flac", "flac", 22_050),
        ("lossy.mp3", "libmp3lame", 44_100),
    ],
)
def test_sample_formats(recognizer, tmp_path, name, codec, rate):
    path = save(tmp_path / name, joined(0.3, "profit", 0.3), codec, rate)
    assert recognizer.transcribe(path).text == TEXTS["profit"]


@pytest.mark.parametrize("gains", [(1, 0), (0, 1), (1, -1)], ids=["left", "right", "opposed"])
def test_awkward_stereo(recognizer, tmp_path, gains):
    path = save(tmp_path / "stereo.wav", np.outer(joined(0.3, "profit"), gains))
    assert recognizer.transcribe(path).text == TEXTS["profit"]


def test_split_gives_each_side_of_a_call_its_speaker(recognizer):
    left, right = joined("travel", 3, "profit"), joined(1.5, "question")
    call = np.stack([left, np.pad(right, (0, len(left) - len(right)))], axis=1)
    utterances = recognizer.transcribe(call, channels="split").utterances
    assert [(each.speaker, bare(each.text)) for each in utterances] == [
        ("channel 1", bare(TEXTS["travel"])),
        ("channel 2", bare(TEXTS["question"])),
        ("channel 1", bare(TEXTS["profit"])),
    ]


def test_split_drops_an_echo_but_keeps_a_quiet_interruption(recognizer):
    left = joined("travel", 2, "profit", 1)
    echo = 0.05 * joined(0.06, "travel", 1.94)
    right = joined(echo, 0.05 * speech("question"), 5)[: len(left)]
    utterances = recognizer.transcribe(np.stack([left, right], axis=1), channels="split").utterances
    assert [bare(u.text) for u in utterances if u.speaker == "channel 2"] == [
        bare(TEXTS["question"])
    ]


def test_english_words_stay_whole(recognizer):
    [utterance] = recognizer.transcribe(path_of("english")).utterances
    assert utterance.text == TEXTS["english"]
    assert [c.best for c in utterance.columns if c.best] == [
        *"这台电脑装了",
        "Windows",
        "和",
        "Linux",
    ]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("meeting", "今天下午3点半开会，讨论2027年的预算。"),
        ("phone", "我的手机号码是13800138000。"),
        ("price", "这本书35元，比去年贵了20%。"),
        ("together", TEXTS["together"]),
        ("scenery", TEXTS["scenery"]),
    ],
)
def test_numbers_are_written_in_digits_and_columns_keep_what_was_said(recognizer, name, written):
    [utterance] = recognizer.transcribe(path_of(name)).utterances
    assert utterance.text.replace("，", "") == written.replace("，", "")
    assert utterance.spoken == bare(TEXTS[name])


def test_digits_keep_the_times_of_their_syllables(recognizer):
    [utterance] = recognizer.transcribe(path_of("meeting")).utterances
    [year] = [word for word in utterance.words if word.text == "2027"]
    columns = utterance.columns[slice(*year.columns)]
    assert "".join(column.best for column in columns) == "二零二七"
    assert (year.start, year.end) == (columns[0].start, columns[-1].end)
