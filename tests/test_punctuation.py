"""Punctuation from the text, the pauses and the decoder's marks. The speech is synthetic."""

import numpy as np
import pytest
from sounds import RATE, joined, save, speech

from tingzhun import Workspace
from tingzhun.core.evidence import ProposedToken
from tingzhun.evaluation.punctuation import marked, score_marks
from tingzhun.language.punctuation_model import MARKS


def unmarked(planted, *texts):
    spoken = (filter(str.isalnum, text) for text in texts)
    return planted(*([ProposedToken(each, {each: 0.99}, "") for each in own] for own in spoken))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("travel", "我们先坐火车去北京，再坐飞机去上海。"),
        ("question", "请问你明天下午有时间吗？"),
        ("profit", "公司今年的净利润大幅增长。"),
    ],
)
def test_a_decoder_that_writes_no_marks(planted, name, text):
    assert unmarked(planted, text).transcribe(speech(name), sample_rate=RATE).text == text


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("丽江的滇池好玩吗", "？"),
        ("这个方案要花多少钱", "？"),
        ("这栋楼有几层", "？"),
        ("是谁发现了这个问题", "？"),
        ("我不知道他什么时候来", "。"),
        ("他什么都不想吃", "。"),
        ("如果有什么问题我们再想办法降低成本", "。"),
    ],
)
def test_questions_are_told_by_their_words(recognizer, text, mark):
    scores = recognizer.searcher.punctuation_model.log_probabilities([*text])
    assert MARKS[scores[-1].argmax()] == mark


def test_a_sentence_runs_across_a_pause(recognizer, planted, tmp_path):
    whole = speech("together")
    columns = recognizer.transcribe(whole, sample_rate=RATE).utterances[0].columns
    fourth, fifth = [each for each in columns if each.best][3:5]
    clauses = np.split(whole, [round(RATE * (fourth.end + fifth.start) / 2)])
    path = save(tmp_path / "a.wav", joined(clauses[0], 1.2, clauses[1], 2.5, "profit"))
    recognizer = unmarked(planted, "万一下雨", "我们就一起吃零食", "公司今年的净利润大幅增长")
    texts = [each.text for each in recognizer.transcribe(path).utterances]
    assert [text[-1] for text in texts] == ["，", "。", "。"]
    with Workspace(recognizer=recognizer) as workspace:
        assert [each.text for each in workspace.utterances(workspace.add(path).id)] == texts


def test_marks_are_scored_across_wrong_words():
    scores = score_marks([(marked("好，我们走，行吗？"), marked("好、他们走行，吗。"))])
    assert [(each.right, each.written, each.wanted) for each in scores.values()] == [
        (1, 2, 2),
        (0, 2, 2),
        (0, 0, 1),
    ]
