"""Dividing utterances into subtitle cues."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise

from tingzhun.core.options import LINE_WIDTH, Punctuation
from tingzhun.core.transcript import SENTENCE_ENDS, Utterance, Word, join_text
from tingzhun.core.units import Seconds, to_milliseconds

_MAX_PAUSE = 0.7  # seconds, within a cue
_CHANNEL_DISORDER = 20  # seconds by which another channel's next utterance can start earlier
_MIN_CUE = 100  # milliseconds that a cue keeps when its neighbour's edge is moved over it
_SENTENCE_END = re.compile(rf"[{SENTENCE_ENDS}]$|[.?!] ?$")
_MARK = re.compile(r"[。？！，、；：]|[.?!,;:](?= |$)")  # an English one, but not the point in 3.5
_LEANS_BACK = frozenset("的了着过们吗呢吧啊")


@dataclass(frozen=True)
class CueStyle:
    width: int = LINE_WIDTH
    min_duration: Seconds = 0
    punctuation: Punctuation = "keep"
    has_speakers: bool = True


@dataclass(frozen=True)
class Line:
    text: str
    speaker: str | None
    spoken: tuple[Seconds, Seconds] = field(default=(0, 0), compare=False)  # when its words are


@dataclass(frozen=True)
class Cue:
    start: int  # milliseconds
    end: int
    lines: tuple[Line, ...]
    is_end_set: bool = False  # by the subtitler


def make_cues(utterances: Iterable[Utterance], style: CueStyle) -> Iterator[Cue]:
    """Yield cues that never overlap. While two channels speak, a cue has a line from each."""
    minimum = to_milliseconds(style.min_duration)
    for cue, following in pairwise(chain(_in_order(utterances, style), [None])):
        assert cue is not None
        end = cue.end if cue.is_end_set else max(cue.end, cue.start + minimum)
        yield replace(cue, end=min(end, following.start) if following else end)


def _in_order(utterances: Iterable[Utterance], style: CueStyle) -> Iterator[Cue]:
    waiting: dict[str | None, list[Cue]] = {}  # by speaker
    for utterance in utterances:
        cues = list(_cues_of(utterance, style))
        own = waiting.get(utterance.speaker, [])
        for cue in cues:
            if own and cue.start < own[-1].end:  # an edge that was moved pushes its neighbour's
                edge = own[-1].end if own[-1].is_end_set else cue.start
                edge = min(max(edge, own[-1].start + _MIN_CUE), cue.end - 1)
                own[-1], cue = replace(own[-1], end=edge), replace(cue, start=edge)
            own.append(cue)
        waiting[utterance.speaker] = own
        settled = to_milliseconds(utterance.start - _CHANNEL_DISORDER * bool(utterance.speaker))
        held = sorted((c for each in waiting.values() for c in each), key=lambda cue: cue.start)
        ends = list(accumulate((cue.end for cue in held), max))
        cuts = (
            n for n in range(len(held) - 1, 0, -1) if ends[n - 1] <= min(settled, held[n].start)
        )
        done = held[: next(cuts, 0)]
        yield from _without_overlap(done)
        waiting = {name: [c for c in each if c not in done] for name, each in waiting.items()}
    yield from _without_overlap([cue for each in waiting.values() for cue in each])


def _cues_of(utterance: Utterance, style: CueStyle) -> Iterator[Cue]:
    words = utterance.words
    edits = {(edit.kind, edit.place(words)): edit.to for edit in utterance.cue_edits if words}
    breaks = {place + (kind == "end"): kind != "join" for kind, place in edits}
    for line in _break_lines(words, style, breaks):
        spoken = words[line.start].start, words[line.stop - 1].end
        start = to_milliseconds(edits.get(("start", line.start), spoken[0]))
        end = to_milliseconds(edits.get(("end", line.stop - 1), spoken[1]))
        speaker = utterance.speaker if style.has_speakers else None
        shown = Line(_text(words[line.start : line.stop], style), speaker, spoken)
        yield Cue(start, max(end, start + 1), (shown,), ("end", line.stop - 1) in edits)


def _text(words: Sequence[Word], style: CueStyle) -> str:
    text = join_text(word.text for word in words).rstrip()
    if style.punctuation == "none":
        return " ".join(_MARK.sub(" ", text).split())
    return text.rstrip(" 。，、；：.,;:") if style.punctuation == "trim" else text


def _without_overlap(cues: list[Cue]) -> Iterator[Cue]:
    waiting = sorted(cues, key=lambda cue: cue.start, reverse=True)
    shown: list[Cue] = []
    for start, end in pairwise(sorted({time for cue in cues for time in (cue.start, cue.end)})):
        while waiting and waiting[-1].start <= start:
            shown.append(waiting.pop())
        shown = [cue for cue in shown if cue.end > start]
        if shown:
            lines = tuple(line for cue in shown for line in cue.lines)
            yield Cue(start, end, lines, any(cue.is_end_set for cue in shown))


def _break_lines(words: Sequence[Word], style: CueStyle, breaks: Mapping[int, bool]) -> list[range]:
    """Find the cheapest breaks between words.

    `breaks` has the subtitler's, by the word that follows. Only a single word, or what the
    subtitler has joined, can be wider than the style allows.
    """
    best: list[tuple[float, list[range]]] = [(0.0, [])]
    for stop in range(1, len(words) + 1):
        choices: list[tuple[float, list[range]]] = []
        for first in reversed(range(stop)):
            length = len(_text(words[first:stop], style))
            if choices and length > style.width:
                break
            if first and breaks.get(first) is False:
                continue
            cost = best[first][0] + 1 + (1 - min(length / style.width, 1)) ** 2
            cost += _break_cost(words[first - 1], words[first]) if first else 0
            choices.append((cost, [*best[first][1], range(first, stop)]))
            if first and (breaks.get(first) or _must_break(words[first - 1], words[first])):
                break
        best.append(min(choices, key=lambda choice: choice[0]))
    return best[-1][1]


def _must_break(before: Word, after: Word) -> bool:
    return bool(_SENTENCE_END.search(before.text)) or after.start - before.end > _MAX_PAUSE


def _break_cost(before: Word, after: Word) -> float:
    if _MARK.match(before.text.rstrip()[-1:]):
        return 0
    parts_number = before.text[-1].isdigit() or (
        after.text[0].isdigit() and before.text in "年月点块第"
    )
    cost = 3 + 4 * parts_number + 2 * (after.text[0] in _LEANS_BACK) + (len(before.text) == 1) / 2
    return cost - 5 * min(after.start - before.end, 0.5)
