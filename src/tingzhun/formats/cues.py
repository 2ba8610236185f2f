"""Dividing utterances into subtitle cues."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tingzhun.core.transcript import Utterance, Word, join_text
from tingzhun.core.units import to_milliseconds

_LONGEST_PAUSE = 0.7  # seconds, within a cue
_CHANNEL_DISORDER = 20  # seconds by which another channel's next utterance can start earlier
_SENTENCE_ENDS = ("。", "？", "！")
_CLAUSE_ENDS = ("，", "、", "；", "：")
_LEANS_BACK = frozenset("的了着过们吗呢吧啊")


@dataclass(frozen=True)
class Line:
    text: str
    speaker: str | None


@dataclass(frozen=True)
class Cue:
    start: int  # milliseconds
    end: int
    lines: tuple[Line, ...]


def make_cues(utterances: Iterable[Utterance], width: int) -> Iterator[Cue]:
    """Cues never overlap: while two channels speak at once, a cue has a line from each."""
    together: list[Cue] = []
    for utterance in utterances:
        settled = to_milliseconds(utterance.start - (_CHANNEL_DISORDER if utterance.speaker else 0))
        if all(cue.end <= settled for cue in reversed(together)):
            yield from _without_overlap(together)
            together = []
        for words in _break_lines(utterance.words, width):
            line = Line(join_text(word.text for word in words), utterance.speaker)
            together.append(
                Cue(to_milliseconds(words[0].start), to_milliseconds(words[-1].end), (line,))
            )
    yield from _without_overlap(together)


def _without_overlap(cues: list[Cue]) -> Iterator[Cue]:
    waiting = sorted(cues, key=lambda cue: cue.start, reverse=True)
    shown: list[Cue] = []
    for start, end in pairwise(sorted({time for cue in cues for time in (cue.start, cue.end)})):
        while waiting and waiting[-1].start <= start:
            shown.append(waiting.pop())
        shown = [cue for cue in shown if cue.end > start]
        if shown:
            yield Cue(start, end, tuple(line for cue in shown for line in cue.lines))


def _break_lines(words: Sequence[Word], width: int) -> list[Sequence[Word]]:
    """The cheapest breaks between words. Only a single word can be wider than `width`."""
    best: list[tuple[float, list[Sequence[Word]]]] = [(0.0, [])]
    for stop in range(1, len(words) + 1):
        choices = []
        for first in reversed(range(stop)):
            line = words[first:stop]
            length = len(join_text(word.text for word in line))
            if len(line) > 1 and (length > width or _must_break(line[0], line[1])):
                break
            cost = best[first][0] + 1 + (1 - min(length / width, 1)) ** 2
            cost += _break_cost(words[first - 1], words[first]) if first else 0
            choices.append((cost, [*best[first][1], line]))
        best.append(min(choices, key=lambda choice: choice[0]))
    return best[-1][1]


def _must_break(before: Word, after: Word) -> bool:
    return before.text.endswith(_SENTENCE_ENDS) or after.start - before.end > _LONGEST_PAUSE


def _break_cost(before: Word, after: Word) -> float:
    if before.text.endswith(_SENTENCE_ENDS + _CLAUSE_ENDS):
        return 0
    parts_number = before.text[-1].isdigit() or (
        after.text[0].isdigit() and before.text in "年月点块第"
    )
    cost = 3 + 4 * parts_number + 2 * (after.text[0] in _LEANS_BACK) + (len(before.text) == 1) / 2
    return cost - 5 * min(after.start - before.end, 0.5)
