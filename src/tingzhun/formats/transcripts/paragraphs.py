"""Dividing a transcript into paragraphs: at turns, and within one at pauses and new subjects."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from tingzhun.core.transcript import SENTENCE_ENDS, Utterance, Word, join_text
from tingzhun.core.units import Seconds

_LONG_PAUSE: Seconds = 3  # always begins a paragraph after a full stop
_USUAL_LENGTH, _MAX_LENGTH = 110, 260  # characters
_REACH = 60  # characters on each side of a break, whose words are compared
_OPENS = re.compile(
    "(?:好的?，|那么?，?|然后)?(?:首先|其次|最后|另外|此外|总之|接下来|下面|下一[个步项]|再[一有就来]|还有一|关于|至于|第[一二三四五六七八九十\\d])"
)
_GOES_ON = re.compile(
    "所以|因为|因此|但是|不过|而且|并且|比如|例如|也就是|就是|或者|这样|[他她它这]"
)


class Paragraph(NamedTuple):
    speaker: str | None
    start: Seconds
    text: str


class _Clause(NamedTuple):
    text: str
    start: Seconds
    end: Seconds


def paragraphs(utterances: Iterable[Utterance]) -> Iterator[Paragraph]:
    for speaker, turn in groupby(utterances, lambda each: each.speaker):
        clauses = list(_clauses([word for each in turn for word in each.words]))
        for first, stop in pairwise(_breaks(clauses)):
            text = join_text(each.text for each in clauses[first:stop])
            yield Paragraph(speaker, clauses[first].start, text.rstrip())


def _clauses(words: Sequence[Word]) -> Iterator[_Clause]:
    ends = [
        n for n, word in enumerate(words, 1) if not word.text[-1].isalnum() and word.text[-1] != "%"
    ]
    for first, stop in pairwise(sorted({0, *ends, len(words)})):
        own = words[first:stop]
        yield _Clause(join_text(word.text for word in own), own[0].start, own[-1].end)


def _breaks(clauses: Sequence[_Clause]) -> list[int]:
    """Return the clauses that begin paragraphs, and the end. Good breaks outweigh even lengths."""
    text = "".join(clause.text for clause in clauses)
    offsets = [0, *accumulate(len(clause.text) for clause in clauses)]
    gains = [
        _gain(a, b, text, at) for (a, b), at in zip(pairwise(clauses), offsets[1:], strict=False)
    ]
    best = [(0.0, 0)]  # by clause: the cost up to it, and where the last paragraph began
    for stop, gain in enumerate([*gains, 0][: len(clauses)], 1):
        choices: list[tuple[float, int]] = []
        for first in reversed(range(stop)):
            if (length := offsets[stop] - offsets[first]) > _MAX_LENGTH and choices:
                break
            choices.append(
                (best[first][0] + 3 * math.log(length / _USUAL_LENGTH) ** 2 - gain, first)
            )
        best.append(min(choices))
    breaks = [len(clauses)]
    while breaks[-1]:
        breaks.append(best[breaks[-1]][1])
    return breaks[::-1]


def _gain(before: _Clause, after: _Clause, text: str, offset: int) -> float:
    """Return how well a paragraph begins between two clauses."""
    pause = after.start - before.end
    if before.text.rstrip()[-1] not in f"{SENTENCE_ENDS}.?!”":
        return min(pause, 2) - 8
    if pause >= _LONG_PAUSE:
        return 100
    cue = 2 * bool(_OPENS.match(after.text)) - bool(_GOES_ON.match(after.text))
    return (
        pause
        + cue
        - 6 * _likeness(text[max(offset - _REACH, 0) : offset], text[offset : offset + _REACH])
    )


def _likeness(one: str, other: str) -> float:
    """Return the share of their pairs of characters that two texts have in common."""
    first, second = (Counter(re.findall(r"(?=(\w\w))", text)) for text in (one, other))
    return (first & second).total() / max(min(first.total(), second.total()), 1)
