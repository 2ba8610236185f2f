"""Dividing utterances into subtitle cues."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise

from tingzhun.core.options import LINE_WIDTH, Punctuation
from tingzhun.core.transcript import SENTENCE_ENDS, Utterance, Word, join_text
from tingzhun.core.units import Seconds, to_milliseconds
from tingzhun.formats.transcripts.line_breaks import MARK, break_costs, width_of

READABLE_SECONDS: Seconds = 5 / 6  # for which a cue stays where there is room
MIN_CUE_SECONDS: Seconds = 0.5  # to which a subtitler, or a lack of room, may shorten it

_MAX_PAUSE = 0.7  # seconds, within a cue
_CHANNEL_DISORDER = 20  # seconds by which another channel's next utterance can start earlier
_MIN_CUE, _READABLE = to_milliseconds(MIN_CUE_SECONDS), math.ceil(1000 * READABLE_SECONDS)
_TWO_SENTENCES, _TOO_BRIEF = 50, 100  # the costs of such a line, beside which all others are small
_SENTENCE_END = re.compile(rf"[{SENTENCE_ENDS}]$|[.?!] ?$")


@dataclass(frozen=True)
class CueStyle:
    width: int = LINE_WIDTH
    min_duration: Seconds = 0
    punctuation: Punctuation = "keep"
    has_speakers: bool = True
    limit: Seconds = math.inf  # the recording's end


@dataclass(frozen=True)
class Line:
    text: str  # with a line break, if it has a translation or the subtitler has made it too wide
    speaker: str | None
    spoken: tuple[Seconds, Seconds] = field(default=(0, 0), compare=False)  # when its words are


@dataclass(frozen=True)
class Cue:
    start: int  # milliseconds
    end: int
    lines: tuple[Line, ...]
    is_end_set: bool = False  # by the subtitler
    is_start_set: bool = False


def make_cues(utterances: Iterable[Utterance], style: CueStyle) -> Iterator[Cue]:
    """Yield cues that never overlap. While two channels speak, a cue has a line from each."""
    minimum, reached = max(to_milliseconds(style.min_duration), _READABLE), 0
    for cue, following in pairwise(chain(_in_order(utterances, style), [None])):
        assert cue is not None
        start = max(cue.start, reached)
        end = cue.end if cue.is_end_set else max(cue.end, start + minimum)
        end = int(min(end, _latest_end(cue, start, following) if following else style.limit * 1000))
        if not (cue.is_start_set or cue.is_end_set):  # with no room after it, it comes early
            start = max(min(start, end - _READABLE), reached)
        yield replace(cue, start=start, end=(reached := max(end, start + 1)))


def _latest_end(cue: Cue, start: int, following: Cue) -> int:
    """A cue that would be too brief takes what the next can spare, unless that has its text too."""
    if following.is_start_set or not set(cue.lines).isdisjoint(following.lines):
        return following.start
    return max(min(start + _MIN_CUE, following.end - _MIN_CUE), following.start)


def _in_order(utterances: Iterable[Utterance], style: CueStyle) -> Iterator[Cue]:
    waiting: dict[str | None, list[Cue]] = {}  # by speaker
    for utterance in utterances:
        cues = list(cues_of(utterance, style))
        own = waiting.get(utterance.speaker, [])
        for cue in cues:
            if own and cue.start < own[-1].end:  # an edge that was moved pushes its neighbour's
                edge = own[-1].end if own[-1].is_end_set else cue.start
                share = min(_MIN_CUE, (cue.end - own[-1].start) // 2)
                edge = min(max(edge, own[-1].start + share), cue.end - share)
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


def cues_of(utterance: Utterance, style: CueStyle) -> Iterator[Cue]:
    """Yield an utterance's cues, with no regard for its neighbours'."""
    words, speaker = utterance.words, utterance.speaker if style.has_speakers else None
    edits = [(edit.kind, edit.place(words), edit.to) for edit in utterance.cue_edits if words]
    # A translation belongs to the whole of it, which then is one line unless she breaks it.
    whole = dict.fromkeys(range(1, len(words)), False) if utterance.translation else {}
    for line in _break_lines(words, style, whole | _subtitlers_breaks(edits, len(words))):
        own, times = words[line.start : line.stop], {k: to for k, n, to in edits if n in line}
        spoken = own[0].start, own[-1].end
        start = to_milliseconds(times.get("start", spoken[0]))
        end = to_milliseconds(times.get("end", spoken[1]))
        text = _text(own, style) if utterance.translation else _wrapped(own, style)
        shown = Line("\n".join(filter(None, [text, utterance.translation])), speaker, spoken)
        end = end if end > start else start + _MIN_CUE
        yield Cue(start, end, (shown,), "end" in times, "start" in times)


def _subtitlers_breaks(edits: Sequence[tuple[str, int, Seconds]], count: int) -> dict[int, bool]:
    """Return whether a cue must start at a word or must not, for each word that she has decided."""
    breaks = {n + (kind == "end"): kind != "join" for kind, n, _ in edits if kind != "keep"}
    kept = [place for kind, place, _ in edits if kind == "keep"]
    edges = sorted({0, count, *(place for kind, place, _ in edits if kind == "break")})
    for first, stop in pairwise(edges):
        if any(first <= place < stop for place in kept):
            breaks |= dict.fromkeys(range(first + 1, stop), False)
    return breaks


def _wrapped(words: Sequence[Word], style: CueStyle) -> str:
    if width_of(text := _text(words, style)) <= style.width:
        return text
    if len(words) == 1:
        return text
    # Two lines, even if they are too wide: a third would cover the picture.
    costs = break_costs(words)
    halves = [
        (_text(words[:n], style), _text(words[n:], style), costs[n]) for n in range(1, len(words))
    ]
    first, second, _ = min(
        halves, key=lambda own: (max(*map(width_of, own[:2]), style.width), own[2])
    )
    return f"{first}\n{second}"


def _text(words: Sequence[Word], style: CueStyle) -> str:
    text = join_text(word.text for word in words).rstrip()
    if style.punctuation == "none":
        return " ".join(MARK.sub(" ", text).split())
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
            is_start_set = any(cue.is_start_set for cue in shown)
            yield Cue(start, end, lines, any(cue.is_end_set for cue in shown), is_start_set)


def _break_lines(words: Sequence[Word], style: CueStyle, breaks: Mapping[int, bool]) -> list[range]:
    """Find the cheapest breaks between words.

    `breaks` has the subtitler's, by the word that follows. Only a single word, or what the
    subtitler has joined, can be wider than the style allows.
    """
    best: list[tuple[float, list[range]]] = [(0.0, [])]
    costs = break_costs(words)
    for stop in range(1, len(words) + 1):
        choices: list[tuple[float, list[range]]] = []
        until, sentences = words[stop].start if stop < len(words) else math.inf, 0
        for first in reversed(range(stop)):
            if first and breaks.get(first) is False:
                continue
            length = width_of(_text(words[first:stop], style))
            if choices and length > style.width:
                break
            cost = best[first][0] + 1 + (1 - min(length / style.width, 1)) ** 2
            cost += costs[first]
            is_brief = until - words[first].start < READABLE_SECONDS
            cost += _TWO_SENTENCES * sentences + _TOO_BRIEF * is_brief
            choices.append((cost, [*best[first][1], range(first, stop)]))
            is_pause = first and words[first].start - words[first - 1].end > _MAX_PAUSE
            if breaks.get(first) or is_pause:
                break
            sentences += bool(_SENTENCE_END.search(words[first - 1].text))
        best.append(min(choices, key=lambda choice: choice[0]))
    return best[-1][1]
