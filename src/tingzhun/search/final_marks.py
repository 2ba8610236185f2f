"""An utterance's final punctuation, from its text, its pauses and the proposer's marks."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.transcript import SENTENCE_ENDS, Column
from tingzhun.core.units import Seconds
from tingzhun.language.punctuation_model import KINDS, MARKS
from tingzhun.language.tagger import Tagger
from tingzhun.language.tokens import is_english, is_han
from tingzhun.search.punctuation import Marks, marks_by_place

WEIGHTS = Path(__file__).with_name("mark_weights.json")
FEATURES = ("text", "has_pause", "pause", "lengthening", "proposed", "passed_over", "bias")

_NONE, _COMMA, _FULL_STOP = map(MARKS.index, ("", "，", "。"))
_PROPOSED_KIND = 1.5  # log odds, for the kind of mark that the proposer wrote
_MIN_ODDS = -1.5  # log odds of a break, below which even the proposer's comma goes
_MIN_PAUSE, _LONG_PAUSE = 0.06, 0.6  # seconds
_MAX_GAP: Seconds = 2  # between two utterances of one sentence
_MAX_ENDING, _MAX_ENDING_AT_COMMA = 0.06, 0.5  # probabilities, below which a sentence goes on
_CONTEXT = 40  # tokens on each side of that gap


def final_marks(columns: Sequence[Column], proposed: Marks, model: Tagger) -> Marks | None:
    """Return the marks of a Chinese text. English keeps those that it has."""
    spoken = [column for column in columns if column.best]
    tokens = [column.best for column in spoken]
    if not tokens or is_english(tokens):
        return None
    given, scores = marks_by_place(spoken, proposed), model.log_probabilities(tokens)
    odds = break_features(spoken, given, scores) @ _weights()
    marks = {}
    for place, column in enumerate(spoken[:-1]):
        own = given.get(place, "")
        is_foreign = own == "·" or not any(map(is_han, tokens[place : place + 2]))
        if mark := own if is_foreign else _mark(scores[place], odds[place], own):
            marks[(column.start + column.end) / 2] = mark
    return marks | {math.inf: _kind(scores[-1], given.get(len(spoken) - 1, ""), _FULL_STOP)}


def break_features(
    spoken: Sequence[Column], given: dict[int, str], scores: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Return `FEATURES` for each gap between two tokens, as [gap, feature]."""
    starts, ends = np.array([(column.start, column.end) for column in spoken]).T
    pauses, lengths = (starts[1:] - ends[:-1]).clip(0, _LONG_PAUSE), (ends - starts).clip(0.02)
    is_given = np.array([place in given for place in range(len(pauses))], float)
    return np.column_stack(
        [
            np.logaddexp.reduce(scores[:-1, _COMMA:], axis=1) - scores[:-1, _NONE],
            pauses >= _MIN_PAUSE,
            pauses,
            np.log(lengths[:-1] / np.median(lengths)).clip(-1, 1),
            is_given,
            (1 - is_given) * is_given.any(),  # a proposer that wrote no marks has said nothing
            np.ones(len(pauses)),
        ]
    )


def mark_between(
    before: Sequence[Column], proposed: str, after: Sequence[Column], model: Tagger
) -> str | None:
    """Return the mark that joins two utterances, or None if the first ends its sentence.

    `proposed` is the proposer's mark at the first one's end.
    """
    if proposed and proposed in SENTENCE_ENDS:
        return None
    first, second = ([column for column in each if column.best] for each in (before, after))
    if not (first and second and 0 <= second[0].start - first[-1].end <= _MAX_GAP):
        return None
    tail, head = [c.best for c in first[-_CONTEXT:]], [c.best for c in second[:_CONTEXT]]
    if not (is_han(tail[-1]) or is_han(head[0])):
        return None
    shares = np.exp(model.log_probabilities([*tail, *head])[len(tail) - 1])
    if shares[_FULL_STOP:].sum() > (_MAX_ENDING_AT_COMMA if proposed else _MAX_ENDING):
        return None
    return MARKS[int((shares * [0.15, 1, 1, 0, 0]).argmax())]  # the pause speaks for a mark


def _mark(scores: NDArray[np.floating], odds: float, proposed: str) -> str:
    """Choose the mark in a gap. The proposer hears intonation, so its sentence ends stay."""
    if proposed and proposed in SENTENCE_ENDS:
        return _kind(scores, proposed, _FULL_STOP)
    return _kind(scores, proposed, _COMMA) if odds > _MIN_ODDS * bool(proposed) else ""


def _kind(scores: NDArray[np.floating], proposed: str, first: int) -> str:
    """Choose among the marks from `first` on. The proposer's ！ or ： stands for its kind."""
    kind = KINDS.get(proposed, proposed)
    chosen = max(MARKS[first:], key=lambda m: scores[MARKS.index(m)] + _PROPOSED_KIND * (m == kind))
    return proposed if chosen == kind else chosen


@cache
def _weights() -> NDArray[np.float64]:
    weights = json.loads(WEIGHTS.read_bytes())
    return np.array([weights[name] for name in FEATURES])
