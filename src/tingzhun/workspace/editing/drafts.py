"""An utterance as it is being corrected."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from tingzhun.core.transcript import Column, Conflict, CueEdit, Understanding, Utterance, Word
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import MAX_NEW_WORD_LENGTH

# "changed" is the machine's, like "heard", but altered since the operator could first see it.
CellState = Literal["heard", "changed", "picked", "typed", "scripted"]


@dataclass(frozen=True, slots=True)
class Cell:
    """A column, with its share of the written text."""

    column: Column
    written: str  # "" if it is empty, or if the cell before it writes both (a number)
    mark: str = ""  # punctuation and spaces after it
    state: CellState = "heard"
    was: str | None = None  # the machine's text, if the operator has replaced it
    is_glued: bool = False  # to the cell before it, in one term

    @property
    def is_fixed(self) -> bool:
        return self.state in ("picked", "typed", "scripted")


Cells = tuple[Cell, ...]


@dataclass(frozen=True)
class Draft:
    id: int
    recording: int
    start: Seconds  # it owns the audio from here to `end`, margins included
    end: Seconds
    cells: Cells
    sources: tuple[tuple[Seconds, Seconds], ...]  # the stretches that were listened to
    channel: str | None = None
    speaker: str | None = None  # only ever set by the operator
    topic: int | None = None
    is_confirmed: bool = False
    is_delivered: bool = False  # played or exported
    suggestion: Cells | None = None  # what the machine would change, once it is delivered
    revision: int = 0  # changes with each edit of the operator's, and with none of the machine's
    guess: str | None = None  # the machine's, of who spoke
    conflicts: tuple[Conflict, ...] = ()  # with the facts, in its last search
    cue_edits: tuple[CueEdit, ...] = ()
    # The operator's choice among the machine's labels, which mean nothing in another recording.
    alias: str | None = None

    @property
    def label(self) -> str | None:
        return self.speaker or self.alias or self.guess or self.channel

    @property
    def standing_conflicts(self) -> tuple[Conflict, ...]:
        """The conflicts that the operator has not corrected away."""
        return tuple(c for c in self.conflicts if c.term in self.text and c.place[:2] in self.text)

    @property
    def text(self) -> str:
        return text_of(self.cells)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(cell.column for cell in self.cells)

    @property
    def suggested_text(self) -> str | None:
        return None if self.suggestion is None else text_of(self.suggestion)

    def as_utterance(self, lexicon: Lexicon, names: Container[str] = ()) -> Utterance:
        """Divide it into words. Each of the `names` is one, so that no subtitle breaks it."""
        words = tuple(_words(self.cells, lexicon, names, self.cue_edits))
        start, end = (words[0].start, words[-1].end) if words else (self.start, self.end)
        understanding = Understanding(conflicts=self.standing_conflicts)
        rest = self.columns, None, understanding, self.cue_edits
        return Utterance(start, end, self.label, self.text, words, *rest)

    def halves(self, cell: int) -> tuple["Draft", "Draft"]:
        """Split it before that cell. The second half has no id yet."""
        time = max(self.cells[cell].column.start, self.start + 0.001)
        second = self._part(time, self.end, self.cells[cell:])
        return self._part(self.start, time, self.cells[:cell]), replace(second, id=0)

    def joined(self, other: "Draft", cells: Cells) -> "Draft":
        return replace(
            self,
            end=other.end,
            cells=cells,
            sources=tuple(dict.fromkeys(self.sources + other.sources)),
            suggestion=None,
            conflicts=self.conflicts + other.conflicts,
            cue_edits=self.cue_edits + other.cue_edits,
        )

    def _part(self, start: Seconds, end: Seconds, cells: Cells) -> "Draft":
        return replace(
            self,
            start=start,
            end=end,
            cells=cells,
            sources=tuple(each for each in self.sources if each[0] < end and start < each[1]),
            suggestion=None,
            conflicts=tuple(each for each in self.conflicts if start <= each.start < end),
            cue_edits=tuple(each for each in self.cue_edits if start <= each.at < end),
        )


def text_of(cells: Sequence[Cell]) -> str:
    return "".join(cell.written + cell.mark for cell in cells)


def units(cells: Sequence[Cell]) -> list[range]:
    """Return the runs of cells that write one piece of text each. Empty cells are in none."""
    found: list[range] = []
    for index, cell in enumerate(cells):
        if cell.written:
            found.append(range(index, index + 1))
        elif cell.column.best and found:
            found[-1] = range(found[-1].start, index + 1)
    return found


def _words(
    cells: Cells, lexicon: Lexicon, names: Container[str], cue_edits: Sequence[CueEdit]
) -> Iterator[Word]:
    runs = units(cells)
    pieces = [cells[run.start].written for run in runs]
    edges = {0, *(word.stop for word in lexicon.segment(pieces))}
    edges |= {place for place, run in enumerate(runs, 1) if cells[run.stop - 1].mark}
    for first in range(len(runs)):
        stop = first + 1
        while stop < len(runs) and cells[runs[stop].start].is_glued:
            stop += 1
        ends = range(first + 1, min(first + MAX_NEW_WORD_LENGTH, len(runs)) + 1)
        stop = max([stop, *(end for end in ends if "".join(pieces[first:end]) in names)])
        if stop > first + 1 and not cells[runs[first].start].is_glued:
            edges = edges - set(range(first, stop)) | {first, stop}
    firsts = [cells[run.start].column for run in runs]
    edges |= {edit.edge(firsts) for edit in cue_edits if runs}
    for first, stop in pairwise(sorted(edges)):
        head, tail = runs[first].start, runs[stop - 1].stop
        times = cells[head].column.start, cells[tail - 1].column.end
        yield Word(text_of(cells[head:tail]), *times, (head, tail))
