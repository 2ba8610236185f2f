"""Marks by their times, and the rough ones that rescoring reads a text with.

Those are the proposer's where there is one, and otherwise come from pauses and the masked LM.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from tingzhun.core.transcript import SENTENCE_ENDS, Column
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.language.masked_lm import MASK, Blend, MaskedLM
from tingzhun.language.tokens import is_english
from tingzhun.search.anchors import Anchor

_INNER_MARKS = "，。、？"
_FINAL_MARKS = "。？"
_ENGLISH_MARKS = str.maketrans("，。？！：；、", ",.?!:;,")
_MAX_CLAUSE_LENGTH = 24  # characters
_MIN_PAUSE: Seconds = 0.1
_EVEN_ODDS_PAUSE: Seconds = 0.26
_LOG_ODDS_PER_SECOND = 7.0

# Each mark, by a moment within the character before it, or by infinity for the closing mark.
# Times outlive rescoring; places do not.
Marks = Mapping[Seconds, str]


def proposed_marks(anchors: Sequence[Anchor], start: Seconds) -> Marks:
    times = [start + (anchor.nucleus + 0.5) * FRAME_SECONDS for anchor in anchors[:-1]]
    marks = ["？" if a.text == "吗" and a.mark == "。" else a.mark for a in anchors]
    return {time: mark for time, mark in zip([*times, math.inf], marks, strict=False) if mark}


def closed_as_question(marks: Marks, anchors: Sequence[Anchor]) -> Marks:
    """End a short Chinese text with ？, so that the masked LM reads 吗 for a proposed 马."""
    is_turn = 0 < len(anchors) <= _MAX_CLAUSE_LENGTH and not anchors[-1].foreign
    return {**marks, math.inf: "？"} if is_turn else marks


def marks_by_place(spoken: Sequence[Column], marks: Marks) -> dict[int, str]:
    starts = [column.start for column in spoken]
    return {bisect_right(starts, time) - 1: mark for time, mark in sorted(marks.items())}


def place_marks(columns: Sequence[Column], marks: Marks) -> dict[int, str]:
    """Return them by the index of the spoken column that each follows. English gets its own."""
    spoken = [index for index, column in enumerate(columns) if column.best]
    before = marks_by_place([columns[index] for index in spoken], marks)
    stops = {place + 1 for place, mark in before.items() if mark in SENTENCE_ENDS}
    placed: dict[int, str] = {}
    for first, stop in pairwise(sorted({0, *stops, len(spoken)})):
        table = _ENGLISH_MARKS if is_english([columns[n].best for n in spoken[first:stop]]) else {}
        placed |= {spoken[n]: before[n].translate(table) for n in range(first, stop) if n in before}
    return placed


def punctuate(columns: Sequence[Column], proposed: Marks, masked_lm: MaskedLM) -> Marks:
    """Add a closing mark, and marks where the proposer gave none at all or none for long."""
    spoken = [column for column in columns if column.best]
    known = place_marks(spoken, proposed)
    last = len(spoken) - 1
    pauses = {
        index: pause
        for before, end in pairwise([-1, *sorted({*known, last})])
        if not known or end - before > _MAX_CLAUSE_LENGTH
        for index in range(before + 1, end)
        if (pause := spoken[index + 1].start - spoken[index].end) >= _MIN_PAUSE
        and not (spoken[index].best + spoken[index + 1].best).isascii()
    }
    if not spoken or (last in known and not pauses):
        return proposed
    sentence: list[Blend] = []
    blanks = {}
    for index, column in enumerate(spoken):
        sentence.append({column.best: 1})
        if index in known:
            sentence.append({known[index]: 1})
        elif index in pauses or index == last:
            blanks[index] = len(sentence)
            sentence.append(MASK)
    [predictions] = masked_lm.predict(sentence, [list(blanks.values())])
    marks = dict(proposed)
    for index, prediction in zip(blanks, predictions, strict=True):
        choices = _FINAL_MARKS if index == last else _INNER_MARKS
        probabilities = np.exp(prediction[masked_lm.numbers(choices)])
        if index == last or _is_break(float(probabilities.sum()), pauses[index]):
            time = math.inf if index == last else (spoken[index].start + spoken[index].end) / 2
            marks[time] = choices[probabilities.argmax()]
    return marks


def _is_break(probability: float, pause: Seconds) -> bool:
    log_odds = np.log((probability + 1e-4) / (1 - probability + 1e-2))
    return bool(log_odds + _LOG_ODDS_PER_SECOND * (pause - _EVEN_ODDS_PAUSE) > 0)
