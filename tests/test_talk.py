"""What real talk holds, on both Whispers: speed, English, laughter and interruptions."""

import numpy as np
import pytest
from sounds import RATE, TEXTS, bare, joined, path_of, speech

from tingzhun import Guidance, Workspace
from tingzhun.core.evidence import ProposedToken
from tingzhun.evaluation.metrics import count_errors
from tingzhun.formats.transcripts.cues import CueStyle, make_cues
from tingzhun.training.augmentation import change_tempo

ENGLISH = "Thank you for coming, and see you at 3 tomorrow."


def test_a_short_greeting(each_size):
    assert bare(each_size.transcribe(path_of("greeting")).text) == "各位观众晚上好"


def test_the_search_keeps_the_short_words_of_quick_talk(planted):
    text = "我要吃那个待会儿你帮我看一下吧"
    sure = planted([ProposedToken(each, {each: 0.95}) for each in text])
    assert bare(sure.transcribe(path_of("quick")).text) == text


def test_a_hum_that_the_decoder_wrote_stays_a_filler(planted):
    seconds = np.arange(round(0.4 * RATE)) / RATE
    phase = 2 * np.pi * (190 * seconds - 40 * seconds**2)
    hum = sum(np.sin(k * phase) / k**2 for k in range(1, 9)) * np.sin(np.pi * seconds / 0.4) ** 0.5
    samples = np.concatenate([0.1 * hum, speech("profit")[round(0.15 * RATE) :]])
    text = bare(f"嗯{TEXTS['profit']}")
    sure = planted([ProposedToken(each, {each: 0.9 if each == "嗯" else 0.99}) for each in text])
    assert bare(sure.transcribe(samples, sample_rate=RATE).text) == text


def test_eleven_syllables_a_second(turbo):
    right, samples = bare(TEXTS["travel"]), speech("travel")
    text = turbo.transcribe(change_tempo(samples, 11 * len(samples) / RATE / len(right))).text
    assert count_errors(right, bare(text)).errors <= 1


def test_spelled_letters(turbo):
    assert bare(turbo.transcribe(path_of("letters")).text) == "这个格式叫PDF三个字母"


def test_an_english_sentence_is_written_in_english(each_size):
    text = each_size.transcribe(joined("sentence", 1.0, "sentence", 1.0, "profit")).text
    wanted = f"{ENGLISH} {ENGLISH}{TEXTS['profit']}"
    assert text.replace("three", "3").replace(",", "") == wanted.replace(",", "")


def test_english_keeps_its_spaces_in_a_workspace_and_in_subtitles(recognizer, tmp_path):
    with Workspace(tmp_path / "workspace", recognizer.with_proposer(lambda _: ENGLISH)) as own:
        [draft] = own.utterances(own.add(path_of("sentence")).id)
        assert draft.text == ENGLISH
        cues = make_cues(own.export(1).utterances, CueStyle(width=15, punctuation="trim"))
    assert [cue.lines[0].text for cue in cues] == ENGLISH.rstrip(".").split(", ")


@pytest.mark.parametrize("loop", ["Here " * 30, "B，" * 30, "谢谢观看" * 8])
def test_a_loop_is_never_output(recognizer, loop):
    assert recognizer.with_proposer(lambda _: loop).transcribe(path_of("travel")).text == ""
    ending = recognizer.with_proposer(lambda _: TEXTS["travel"] + loop)
    assert ending.transcribe(path_of("travel")).text == TEXTS["travel"]


def test_a_rare_character_needs_support(recognizer, planted):
    def text(probability, guidance=None):
        tokens = [ProposedToken(each, {each: 0.99}) for each in "下面请章雯博介绍项目进度"]
        tokens[4] = ProposedToken("㛣", {"㛣": probability, "文": (1 - probability) / 2})
        return planted(tokens).transcribe(path_of("manager"), guidance=guidance).text

    assert "㛣" not in text(0.2)
    assert "㛣" in text(0.99)
    assert "雯" in text(0.2, Guidance.load(terms=["章雯博"]))


def test_an_interruption_gives_two_utterances_with_doubt_between(each_size):
    first, second = speech("weather"), speech("travel")
    start = len(first) - RATE
    mixed = np.pad(first, (0, len(second) - RATE)) + np.pad(second, (start, 0))
    before, after = each_size.transcribe(mixed).utterances
    assert before.text.startswith("明天的天气很好")
    assert after.text.endswith("坐飞机去上海。")
    columns = [each for each in before.columns + after.columns if each.best]
    doubtful = [each.moment * RATE for each in columns if each.candidates[0].probability < 0.7]
    assert sum(start < moment < len(first) for moment in doubtful) >= 3
    assert columns[0].candidates[0].probability > 0.9 < columns[-1].candidates[0].probability
