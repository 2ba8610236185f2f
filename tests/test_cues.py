"""Subtitle cues."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tingzhun import Utterance, Word
from tingzhun.formats.transcripts.cues import CueStyle, make_cues
from tingzhun.formats.transcripts.subtitles import write_srt, write_vtt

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
    assert all(len(line) - sum(map(str.isascii, line)) / 2 <= width for line in found)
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
    assert "".join(write_srt(cues)) == "1\n01:00:00,000 --> 01:00:00,834\n[channel 1]\nR&D\n\n"
    assert "".join(write_vtt(cues)) == (
        "WEBVTT\n\n01:00:00.000 --> 01:00:00.834\n<v channel 1>R&amp;D</v>\n\n"
    )


def test_a_latin_letter_counts_half():
    texts = ["我们", "用", "TensorFlow", "和", "PyTorch", "训练"]
    assert len(lines([utterance(texts)], 18)) == 1


def test_a_break_parts_no_phrase():
    texts = (
        "我们 可以 把 奖品 放到 这个 活动 当中 让 大家 来 抽， 其实 也 花 不了 多少 钱。".split()
    )
    found = lines([utterance(texts)], 13)
    assert not any(
        line.startswith("当中") or line.endswith(("其实", "把", "这个")) for line in found
    )


@given(WORDS, st.lists(st.floats(0, 2), min_size=25, max_size=25))
def test_a_cue_stays_long_enough_where_there_is_room(texts, pauses):
    cues = list(make_cues([utterance(texts, 5, pauses=dict(enumerate(pauses)))], CueStyle()))
    for before, cue, after in zip([None, *cues], cues, [*cues[1:], None], strict=False):
        is_hemmed_in = before and after and (before.end, after.start) == (cue.start, cue.end)
        assert cue.end - cue.start >= 833 or is_hemmed_in


@given(WORDS, WORDS, WORDS)
def test_no_cue_has_three_lines_or_a_trailing_space(first, second, third):
    all_at_once = [
        utterance([*texts, "OK, "], 0, f"channel {n}")
        for n, texts in enumerate([first, second, third])
    ]
    for block in write_srt(make_cues(all_at_once, CueStyle())):
        shown = block.strip("\n").split("\n")[2:]
        assert len(shown) <= 2
        assert not any(line.endswith(" ") for line in shown)
