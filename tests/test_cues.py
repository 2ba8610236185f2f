"""Subtitle cues."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tingzhun import Utterance, Word
from tingzhun.formats.transcripts.cues import CueStyle, make_cues
from tingzhun.formats.transcripts.rendering import write_srt, write_vtt

WORDS = st.lists(
    st.sampled_from(["的", "我们", "净利润", "增长，", "13800138000", "好。"]),
    min_size=1,
    max_size=25,
)


def utterance(texts, start=0.0, speaker=None, pauses=None):
    words = []
    for index, text in enumerate(texts):
        start += (pauses or {}).get(index, 0)
        words.append(Word(text, start, start + 0.2 * len(text), (index, index + 1)))
        start = words[-1].end
    return Utterance(words[0].start, start, speaker, "".join(texts), tuple(words), ())


def lines(utterances, width):
    return [line.text for cue in make_cues(utterances, CueStyle(width)) for line in cue.lines]


@given(WORDS, st.integers(11, 30))
def test_lines_fit_and_keep_words_whole(texts, width):
    found = lines([utterance(texts)], width)
    assert "".join(found).replace(" ", "") == "".join(texts)
    assert max(map(len, found)) <= width
    assert sum(line.count("13800138000") for line in found) == texts.count("13800138000")


@given(WORDS, WORDS, st.floats(0, 8))
def test_two_speakers_at_once_never_give_overlapping_cues(first, second, delay):
    both = [utterance(first, 0, "channel 1"), utterance(second, delay, "channel 2")]
    cues = list(make_cues(both, CueStyle()))
    assert all(one.start < one.end <= following.start for one, following in pairwise(cues))
    assert set(lines(both, 18)) == {*lines(both[:1], 18), *lines(both[1:], 18)}


def test_a_long_sentence_breaks_at_its_comma():
    texts = ["如果", "下雨，", "我们", "就", "把", "会议", "改到", "下周"]
    assert lines([utterance(texts)], 12) == ["如果下雨，", "我们就把会议改到下周"]


def test_with_no_comma_it_breaks_at_the_pause():
    texts = ["如果", "下雨", "我们", "就", "把", "会议", "改到", "下周"]
    assert lines([utterance(texts, pauses={2: 0.3})], 12) == ["如果下雨", "我们就把会议改到下周"]


def test_times_and_escapes():
    cues = list(make_cues([utterance(["R&D"], 3599.9996, "channel 1")], CueStyle()))
    assert "".join(write_srt(cues)) == "1\n01:00:00,000 --> 01:00:00,600\n[channel 1]\nR&D\n\n"
    assert "".join(write_vtt(cues)) == (
        "WEBVTT\n\n01:00:00.000 --> 01:00:00.600\n<v channel 1>R&amp;D</v>\n\n"
    )
