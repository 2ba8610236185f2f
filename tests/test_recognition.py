"""The Python interface, end to end, on ordinary speech."""

import gc
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from sounds import RATE, TEXTS, bare, joined, path_of, speech

from tingzhun import AudioError, Recognizer, Transcript


@pytest.mark.parametrize("name", ["weather", "travel", "profit", "question"])
def test_sentence(each_mode, name):
    transcript = each_mode.transcribe(path_of(name))
    assert isinstance(transcript, Transcript)
    assert bare(transcript.text) == bare(TEXTS[name])
    assert transcript.text[-1] == TEXTS[name][-1]


def test_a_pause_between_clauses_gets_a_comma(each_mode):
    assert each_mode.transcribe(path_of("travel")).text == TEXTS["travel"]


def test_words_and_columns_describe_the_same_speech(each_mode):
    [utterance] = each_mode.transcribe(path_of("meeting")).utterances
    assert "".join(word.text for word in utterance.words) == utterance.text
    covered = [index for word in utterance.words for index in range(*word.columns)]
    assert [i for i in covered if utterance.columns[i].best] == [
        i for i, column in enumerate(utterance.columns) if column.best
    ]
    assert all(one.start < one.end <= next_one.start for one, next_one in pairwise(utterance.words))
    for column in utterance.columns:
        probabilities = [candidate.probability for candidate in column.candidates]
        assert probabilities == sorted(probabilities, reverse=True)
        assert 0.5 < sum(probabilities) <= 1 + 1e-6


def test_columns_offer_homophones(recognizer):
    [utterance] = recognizer.transcribe(path_of("hair")).utterances
    assert {"他", "她"} <= {candidate.text for candidate in utterance.columns[0].candidates}


@pytest.mark.parametrize("chunk_size", [37, 1600, 50_000])
def test_a_stream_gives_the_same_as_a_whole_clip(recognizer, chunk_size):
    samples = joined(0.3, "weather", 0.2)
    chunks = (samples[start : start + chunk_size] for start in range(0, len(samples), chunk_size))
    assert tuple(recognizer.stream(chunks)) == recognizer.transcribe(samples).utterances


def test_a_stream_yields_an_utterance_without_waiting_for_the_next(recognizer):
    samples = joined("profit", 3, "weather")
    fed = []

    def microphone():
        buffer = np.zeros(1600, np.float32)  # used again and again, as sound cards do
        for start in range(0, len(samples) - 1600, 1600):
            buffer[:] = samples[start : start + 1600]
            fed.append(start / RATE)
            yield buffer

    first = next(recognizer.stream(microphone()))
    assert first.text == TEXTS["profit"]
    assert fed[-1] < first.end + 1.2


def test_batching_does_not_change_the_text(recognizer):
    names = ["travel", "yes", "weather", "profit", "question"]
    samples = joined(*(part for name in names for part in (name, 1.5)))
    batched = [utterance.text for utterance in recognizer.transcribe(samples).utterances]
    assert [bare(text) for text in batched] == [bare(TEXTS[name]) for name in names]
    assert batched == [utterance.text for utterance in recognizer.stream([samples])]


def test_integer_samples_at_another_rate(recognizer):
    samples = speech("profit")
    upsampled = np.interp(np.arange(len(samples) * 3) / 3, np.arange(len(samples)), samples)
    transcript = recognizer.transcribe((upsampled * 20_000).astype(np.int16), sample_rate=48_000)
    assert transcript.text == TEXTS["profit"]
    assert transcript.utterances[0].end == pytest.approx(len(samples) / RATE, abs=0.15)


def test_traditional_script_follows_the_word():
    [utterance] = Recognizer(script="traditional").transcribe(path_of("hair")).utterances
    assert utterance.text[1:] == "發現自己的頭髮變白了。"
    assert utterance.spoken == bare(utterance.text)


@pytest.mark.parametrize(
    "samples", [np.zeros((2, RATE)), np.zeros((4, 4, 4)), np.array(["a"]), b"\0\0", None]
)
def test_arrays_that_are_not_samples_are_refused(recognizer, samples):
    with pytest.raises(AudioError, match="samples must be"):
        recognizer.transcribe(samples)


def test_a_few_invalid_samples_do_not_spoil_the_rest(recognizer):
    samples = joined(0.2, "profit")
    samples[[10, 9000]] = np.nan, np.inf
    assert recognizer.transcribe(samples).text == TEXTS["profit"]


def test_unknown_options_are_refused(recognizer):
    with pytest.raises(ValueError, match="accurate or fast"):
        Recognizer(mode="quick")
    with pytest.raises(ValueError, match="mix or split"):
        recognizer.transcribe(speech("yes"), channels="left")


def test_a_long_stream_keeps_nothing_of_earlier_utterances(fast_recognizer):
    held = []
    tracemalloc.start()
    for _ in fast_recognizer.stream(joined("profit", 5) for _ in range(10)):
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(held) == 10
    assert held[-2] - held[2] < speech("profit").nbytes
