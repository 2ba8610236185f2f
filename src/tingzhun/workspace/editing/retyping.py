"""Fitting cells, with their times and spoken form, to a text that the operator has typed."""

import re
import unicodedata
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
from tingzhun.language.numerals import number_readings
from tingzhun.language.tokens import TOKEN, to_script
from tingzhun.search.pipeline import Searcher
from tingzhun.workspace.editing.drafts import Cell, Cells, Draft, units
from tingzhun.workspace.editing.merging import with_best

_MIN_LENGTH: Seconds = 0.02
_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ％]")

TimedSyllables = list[tuple[str, Seconds]]  # a token's syllables, each with its start
# Places a whole text's tokens on the audio. Called only if the edit changes the syllables' number.
Aligner = Callable[[Sequence[str]], list[TimedSyllables]]


def retyped(draft: Draft, text: str, align: Aligner) -> Cells:
    """Return cells whose text is exactly `text`, which must have a token or be empty."""
    cells, matches = draft.cells, _tokens(text)
    tokens = [to_script(match[0], "simplified") for match in matches]
    # Each token takes what follows it as its mark, and the first also what precedes it.
    starts = [0, *(match.start() for match in matches[1:]), len(text)]
    pieces = [
        (text[start : match.end()], text[match.end() : stop])
        for match, (start, stop) in zip(matches, pairwise(starts), strict=False)
    ]
    result: list[Cell] = []
    aligned: list[TimedSyllables] = []
    done = range(0), range(0)
    for run, own in [*_kept(cells, tokens), (range(len(cells), 0), range(len(tokens), 0))]:
        old, new = cells[done[0].stop : run.start], range(done[1].stop, own.start)
        spoken = [cell for cell in old if cell.column.best]
        if len(new) == len(spoken) and all(tokens[n][0].isalpha() for n in new):
            typed = iter(new)
            result += [
                _in_place(cell, tokens[n := next(typed)], *pieces[n]) if cell.column.best else cell
                for cell in old
            ]
        elif not new:
            result += [_in_place(cell, "", "", "") if cell.column.best else cell for cell in old]
        else:
            aligned = aligned or align(tokens)
            said = [aligned[n] or _unplaced(tokens[n]) for n in new]
            end = cells[run.start].column.start if run else draft.end
            _add(result, said, [pieces[n] for n in new], old, (draft.start, end))
        if run:
            whole = "".join(written + mark for written, mark in pieces[own.start : own.stop])
            result += _with_text(cells[run.start : run.stop], whole, pieces[own.stop - 1][1])
        done = run, own
    return tuple(result)


def has_token(text: str) -> bool:
    return bool(_tokens(text))


def _tokens(text: str) -> list[re.Match[str]]:
    return list(TOKEN.finditer(_WIDE.sub(lambda c: unicodedata.normalize("NFKC", c[0]), text)))


def _kept(cells: Cells, tokens: list[str]) -> list[tuple[range, range]]:
    """Pair each piece of the old text that is still there whole with its tokens in the new."""
    runs = units(cells)
    old = [
        (place, to_script(match[0], "simplified"))
        for place, run in enumerate(runs)
        for match in _tokens(cells[run.start].written)
    ]
    blocks = Levenshtein.opcodes([token for _, token in old], tokens).as_matching_blocks()
    now = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    places: list[list[int]] = [[] for _ in runs]
    for index, (place, _) in enumerate(old):
        places[place].append(now.get(index, -len(old) - 1))
    return [
        (run, range(own[0], own[-1] + 1))
        for run, own in zip(runs, places, strict=True)
        if own and own[0] >= 0 and own == list(range(own[0], own[0] + len(own)))
    ]


def _with_text(cells: Cells, whole: str, mark: str) -> list[Cell]:
    if "".join(cell.written + cell.mark for cell in cells) == whole:
        return list(cells)
    result = [replace(cell, written="", mark="", state="typed") for cell in cells]
    result[0] = replace(result[0], written=whole.removesuffix(mark))
    result[-1] = replace(result[-1], mark=mark)
    return result


def _in_place(cell: Cell, token: str, written: str, mark: str) -> Cell:
    was = cell.was if cell.was is not None else cell.column.best
    return Cell(with_best(cell.column, token), written, mark, "typed", was)


def _unplaced(token: str) -> TimedSyllables:
    return [
        (each, np.nan) for each in ([token] if token[0].isalpha() else number_readings(token)[0])
    ]


def _add(
    result: list[Cell],
    said: list[TimedSyllables],
    pieces: list[tuple[str, str]],
    old: Cells,
    limits: tuple[Seconds, Seconds],
) -> None:
    """Append typed cells in place of `old`. They may take time from the cell before them."""
    starts = np.array([start for own in said for _, start in own])
    spoken = [cell.column for cell in old if cell.column.best]
    previous = result[-1].column if result else None
    earliest = min(previous.start + _MIN_LENGTH if previous else limits[0], limits[1])
    end = spoken[-1].end if spoken and not (starts >= spoken[-1].end).any() else limits[1]
    edges = np.array([*starts, max(end, earliest)])
    if not (edges[0] >= earliest and (np.diff(edges) > 0).all()):  # a rewording fits no audio
        crammed = max(end - _MIN_LENGTH * len(starts), earliest) if previous else earliest
        first = spoken[0].start if spoken else crammed
        edges = np.linspace(first, max(end, first), len(edges))
    times = pairwise(edges.tolist())
    if previous and previous.end > edges[0]:
        result[-1] = replace(result[-1], column=replace(previous, end=float(edges[0])))
    was = "".join(cell.column.best if cell.was is None else cell.was for cell in old)
    for own, (written, mark) in zip(said, pieces, strict=True):
        for place, (text, _) in enumerate(own):
            start, stop = next(times)
            rivals = next((c.candidates for c in spoken if c.start <= start + 0.04 < c.end), ())
            column = with_best(Column(start, stop, rivals), text)
            own_mark = mark if place == len(own) - 1 else ""
            result.append(Cell(column, "" if place else written, own_mark, "typed", was))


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
