"""Making cells for typed tokens: their spoken form, their times and their rivals."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from tingzhun.core.evidence import ProposedToken, TimedEvidence
from tingzhun.core.transcript import Column
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.language.numbers.readings import number_readings
from tingzhun.language.tokens import to_script
from tingzhun.search.pipeline import Searcher
from tingzhun.workspace.editing.cells import Cell, Cells, new_id, units
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.merging import with_best

_MIN_LENGTH: Seconds = 0.02
_CONTEXT = 20  # cells on each side that are aligned along with typed tokens

TimedSyllables = list[tuple[str, Seconds]]  # a token's syllables, each with its start
# Places tokens on the audio between two times. Called only if the number of syllables changes.
Aligner = Callable[[Sequence[str], Seconds, Seconds], list[TimedSyllables]]


class TypedToken(NamedTuple):
    simplified: str
    written: str
    mark: str
    id: int
    traditional: str = ""


class _Stretch(NamedTuple):
    """Old cells, and either the cells that take their place or the tokens that are to."""

    old: range
    cells: Sequence[Cell] = ()
    typed: Sequence[TypedToken] = ()


class Placer:
    """Builds a draft's new cells from left to right, of kept cells and typed tokens."""

    def __init__(self, draft: Draft, align: Aligner) -> None:
        self._draft, self._align = draft, align
        self._stretches: list[_Stretch] = []
        self._reached = 0

    def keep(self, typed: Sequence[TypedToken], old: range, cells: Sequence[Cell]) -> None:
        """Add tokens in place of the cells before `old`, and then `cells` in place of that."""
        self._type(typed, old.start)
        self._add(_Stretch(old, cells))

    def finish(self, typed: Sequence[TypedToken]) -> list[Cell]:
        self._type(typed, len(self._draft.cells))
        result: list[Cell] = []
        for place, stretch in enumerate(self._stretches):
            if stretch.typed:
                self._place(result, stretch, self._syllables(place))
            result += stretch.cells
        return result

    def _add(self, stretch: _Stretch) -> None:
        self._stretches.append(stretch)
        self._reached = stretch.old.stop

    def _type(self, typed: Sequence[TypedToken], stop: int) -> None:
        """Replace the cells up to `stop`. One that is typed again as it was keeps its time."""
        cells, first = self._draft.cells, self._reached
        runs = [range(first + run.start, first + run.stop) for run in units(cells[first:stop])]
        old = [to_script(cells[run.start].written, "simplified") for run in runs] if typed else []
        done = 0
        for block in Levenshtein.opcodes(old, [t.simplified for t in typed]).as_matching_blocks():
            for run, place in zip(
                runs[block.a :], range(block.b, block.b + block.size), strict=False
            ):
                self._replace(typed[done:place], run.start)
                self._add(_Stretch(run, _typed_again(cells[run.start : run.stop], typed[place])))
                done = place + 1
        self._replace(typed[done:], stop)

    def _replace(self, typed: Sequence[TypedToken], stop: int) -> None:
        old, cells = range(self._reached, stop), self._draft.cells[self._reached : stop]
        spoken = [cell for cell in cells if cell.column.best]
        if not typed:
            tokens = iter([TypedToken("", "", "", cell.id) for cell in spoken])
        elif len(typed) == len(spoken) and all(each.simplified[0].isalpha() for each in typed):
            tokens = iter(typed)
        else:
            self._add(_Stretch(old, typed=typed))
            return
        if cells:
            own = [_in_place(cell, next(tokens)) if cell.column.best else cell for cell in cells]
            self._add(_Stretch(old, own))

    def _syllables(self, place: int) -> list[TimedSyllables]:
        """Align a stretch's tokens along with its neighbours, which hold them in their place."""
        stretches, cells = self._stretches, self._draft.cells
        first, last = max(place - _CONTEXT, 0), min(place + _CONTEXT, len(stretches) - 1)
        while first and not stretches[first].old:
            first -= 1
        tokens = [
            [each.simplified for each in own.typed]
            or [c.column.best for c in own.cells if c.column.best]
            for own in stretches[first : last + 1]
        ]
        start = cells[stretches[first].old.start].column.start if first else -math.inf
        stop = stretches[last].old.stop
        end = cells[stop].column.start if stop < len(cells) else math.inf
        aligned = self._align([token for own in tokens for token in own], start, end)
        offset = sum(map(len, tokens[: place - first]))
        return [
            aligned[offset + n] or _unplaced(token) for n, token in enumerate(tokens[place - first])
        ]

    def _place(self, result: list[Cell], stretch: _Stretch, said: list[TimedSyllables]) -> None:
        """Append a stretch's typed cells. They may take time from the cell before them."""
        draft = self._draft
        old = draft.cells[stretch.old.start : stretch.old.stop]
        later = (c.column.start for c in draft.cells[stretch.old.stop :] if c.column.best)
        last = next((n for n in reversed(range(len(result))) if result[n].column.best), None)
        previous = None if last is None else result[last].column
        latest = next(later, draft.end)
        earliest = min(previous.start + _MIN_LENGTH if previous else draft.start, latest)
        # With what was deleted there, which a search would otherwise bring back.
        covered = [cell.column for cell in old if cell.column.best or cell.is_fixed]
        starts = [start for own in said for _, start in own]
        edges = _edges(starts, covered, (earliest, latest), is_first=previous is None)
        if last is not None and previous and previous.end > edges[0]:
            result[last] = replace(result[last], column=replace(previous, end=edges[0]))
        was = ["" for _ in starts]
        for cell in old:
            was[bisect_right(edges, cell.column.moment, 1, len(was)) - 1] += cell.machines_text
        slots = iter(zip(pairwise(edges), was, strict=True))
        for own, token in zip(said, stretch.typed, strict=True):
            columns = []
            for (text, _), ((start, end), heard) in zip(own, slots, strict=False):
                rivals = next(
                    (c.candidates for c in covered if c.start <= start + 0.04 < c.end), ()
                )
                columns.append((with_best(Column(start, end, rivals), text), heard))
            result += _cells_of(token, columns)


def _edges(
    starts: list[Seconds], covered: list[Column], limits: tuple[Seconds, Seconds], *, is_first: bool
) -> list[Seconds]:
    """Return the times at which typed syllables start, and then that at which the last ends."""
    earliest, latest = limits
    is_inside = covered and not any(start >= covered[-1].end for start in starts)
    end = max(min(covered[-1].end, latest) if is_inside else latest, earliest)
    edges = np.array([*starts, end])
    if covered:
        edges[0] = np.minimum(edges[0], covered[0].start)
    if not (edges[0] >= earliest and (np.diff(edges) > 0).all()):  # a rewording fits no audio
        crammed = earliest if is_first else end - _MIN_LENGTH * len(starts)
        first = min(max(covered[0].start if covered else crammed, earliest), end)
        edges = np.linspace(first, end, len(edges))
    return [float(each) for each in edges]


def _cells_of(token: TypedToken, columns: Sequence[tuple[Column, str]]) -> list[Cell]:
    """Make a token's cells, from each one's column and the machine's text in its place."""
    cells = [Cell(column, "", "", "typed", was, id=new_id()) for column, was in columns]
    cells[0] = replace(cells[0], written=token.written, id=token.id, traditional=token.traditional)
    cells[-1] = replace(cells[-1], mark=token.mark, is_mark_fixed=bool(token.written))
    return cells


def _in_place(cell: Cell, token: TypedToken) -> Cell:
    return _cells_of(token, [(with_best(cell.column, token.simplified), cell.machines_text)])[0]


def _typed_again(cells: Cells, token: TypedToken) -> list[Cell]:
    return _cells_of(token, [(with_best(c.column, c.column.best), c.machines_text) for c in cells])


def _unplaced(token: str) -> TimedSyllables:
    return [
        (each, np.nan) for each in ([token] if token[0].isalpha() else number_readings(token)[0])
    ]


class Frames(NamedTuple):
    """The hidden frames of several utterances, without the pauses between them."""

    hidden: NDArray[np.float16]  # [frame, width]
    times: NDArray[np.floating]  # [frame]

    @classmethod
    def of(cls, heard: Sequence[TimedEvidence]) -> Self:
        hidden = [each.evidence.hidden for each in heard]
        times = [
            each.start + FRAME_SECONDS * np.arange(len(each.evidence.hidden)) for each in heard
        ]
        return cls(np.concatenate(hidden), np.concatenate(times))

    def between(self, start: Seconds, end: Seconds) -> "Frames":
        own = (start <= self.times) & (self.times < end)
        return Frames(self.hidden[own], self.times[own])

    def place(self, searcher: Searcher, tokens: Sequence[str]) -> list[TimedSyllables]:
        """Align tokens, and return each one's syllables. One that finds no room has none."""
        said: list[TimedSyllables] = [[] for _ in tokens]
        if len(self.times):
            _, anchors = searcher.align(self.hidden, [*map(ProposedToken, tokens)])
            for anchor in anchors:
                said[anchor.token].append((anchor.text, float(self.times[anchor.start])))
        return said
