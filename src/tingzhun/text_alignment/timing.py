"""A script's sentences as drafts, each on its own stretch of the recording."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from tingzhun.core.errors import FormatError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.formats.transcripts.script_files import ScriptSentence
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import split_marked, spoken_tokens, to_script
from tingzhun.search.pipeline import Searcher
from tingzhun.text_alignment.pairing import pair_up
from tingzhun.workspace.editing.cells import Cell, Cells
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.merging import with_best
from tingzhun.workspace.editing.placing import Frames, TimedSyllables
from tingzhun.workspace.editing.retyping import retyped_whole

_MIN_PAIRED = 0.4  # of a sentence's syllables, for it to count as spoken
_MIN_IN_COMMON = 0.2  # of the shorter side
_MARGIN: Seconds = 0.2
_SLACK = 1  # syllables beyond a sentence's paired ones in which its edges are looked for


@dataclass(frozen=True)
class Timed:
    sentence: ScriptSentence
    draft: Draft | None  # None if it was not spoken
    heard: Cells = ()  # what was recognised in its place


def time_sentences(
    sentences: Sequence[ScriptSentence],
    heard: Sequence[TimedEvidence],
    cells: Cells,
    searcher: Searcher,
) -> list[Timed]:
    """Time each sentence. `cells` are those of all that was `heard`, without the empty ones."""
    if not cells:
        raise FormatError(Message("nothing_to_align"))
    lexicon = searcher.lexicon
    script = [[syllable_of(each, lexicon) for each in spoken_tokens(own.text)] for own in sentences]
    syllables = [syllable for own in script for syllable in own]
    pairs = pair_up(syllables, [syllable_of(cell.column.best, lexicon) for cell in cells])
    placer, timed, reached = _Placer(heard, cells, searcher), [], 0.0
    for sentence, (first, stop) in zip(
        sentences, pairwise([0, *accumulate(map(len, script))]), strict=True
    ):
        own = [place for place in range(first, stop) if place in pairs]
        own = _together(own, pairs)
        found = Timed(sentence, None)
        if own and len(own) >= _MIN_PAIRED * (stop - first):
            reach = pairs[own[0]] - (own[0] - first), pairs[own[-1]] + (stop - 1 - own[-1])
            following = next((pairs[p] for p in range(stop, stop + 9) if p in pairs), len(cells))
            found = placer.place(
                sentence, reach[0] - _SLACK, min(reach[1] + _SLACK, following - 1), reached
            )
            reached = found.draft.end if found.draft else reached
        timed.append(found)
    spoken = sum(len(own) for own, each in zip(script, timed, strict=True) if each.draft)
    if not spoken or spoken < _MIN_IN_COMMON * min(len(syllables), len(cells)):
        raise FormatError(Message("wrong_script"))
    return list(_with_margins(timed, heard))


def syllable_of(token: str, lexicon: Lexicon) -> Hashable:
    readings = lexicon.readings_of(token)
    return int(lexicon.syllables[readings[0]]) if readings else token.lower()


def _tokens(text: str) -> list[str]:
    return [token for token, _ in split_marked(to_script(text, "simplified"))]


def _together(places: list[int], pairs: dict[int, int]) -> list[int]:
    """Drop the few syllables that were paired, by chance, far from the rest of the sentence."""
    runs: list[list[int]] = []
    for place in places:
        if not runs or pairs[place] - pairs[runs[-1][-1]] > place - runs[-1][-1] + 8:
            runs.append([])
        runs[-1].append(place)
    longest = max(map(len, runs), default=0)
    return [place for run in runs if len(run) >= min(longest, 7) for place in run]


class _Placer:
    def __init__(self, heard: Sequence[TimedEvidence], cells: Cells, searcher: Searcher) -> None:
        self._cells, self._searcher = cells, searcher
        self._moments = [cell.column.moment for cell in cells]
        self._frames = Frames.of(heard)

    def place(self, sentence: ScriptSentence, first: int, last: int, earliest: Seconds) -> Timed:
        """Align a sentence somewhere between the heard cells `first` and `last`."""
        cells = self._cells
        start = max(cells[max(first, 0)].column.start - _MARGIN, earliest - 2 * FRAME_SECONDS)
        end = cells[min(last, len(cells) - 1)].column.end + FRAME_SECONDS
        frames = self._frames.between(start, end)

        def align(tokens: Sequence[str], *times: Seconds) -> list[TimedSyllables]:
            return frames.between(times[0] - FRAME_SECONDS / 2, times[1]).place(
                self._searcher, tokens
            )

        starts = [
            time for own in frames.place(self._searcher, _tokens(sentence.text)) for _, time in own
        ]
        if not starts:
            return Timed(sentence, None)
        start = max(starts[0] - FRAME_SECONDS, earliest)
        own = cells[
            bisect_left(self._moments, start) : bisect_left(self._moments, starts[-1] + 0.15)
        ]
        start = max(min([start, *(cell.column.start for cell in own)]), earliest)
        end = max([starts[-1] + 0.15, start + FRAME_SECONDS, *(cell.column.end for cell in own)])
        draft = Draft(
            0, 0, start, end, own, (), guess=sentence.speaker, translation=sentence.translation
        )
        written = tuple(map(_scripted, retyped_whole(draft, sentence.text, align)))
        spoken = [cell.column for cell in written if cell.column.best]
        return Timed(
            sentence, replace(draft, end=max(spoken[-1].end, start + 0.001), cells=written), own
        )


def _scripted(cell: Cell) -> Cell:
    return replace(
        cell, column=with_best(cell.column, cell.column.best), state="scripted", was=None
    )


def _with_margins(timed: list[Timed], heard: Sequence[TimedEvidence]) -> Iterator[Timed]:
    """Give each draft some of the pause around it, and the stretches that it was heard in."""
    drafts = [each.draft for each in timed if each.draft]
    middles = iter(pairwise([0, *((a.end + b.start) / 2 for a, b in pairwise(drafts)), np.inf]))
    sources = [(round(each.start, 3), round(each.end, 3)) for each in heard]
    for each in timed:
        if draft := each.draft:
            earliest, latest = next(middles)
            start, end = max(draft.start - _MARGIN, earliest), min(draft.end + _MARGIN, latest)
            near = sources[
                max(bisect_left(sources, (start,)) - 1, 0) : bisect_left(sources, (end,))
            ]
            own = tuple(source for source in near if source[1] > start)
            each = replace(each, draft=replace(draft, start=start, end=end, sources=own))
        yield each
