"""An utterance as it is being corrected."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from tingzhun.core.options import ChineseScript
from tingzhun.core.transcript import Column, Conflict, CueEdit, Understanding, Utterance, Word
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import MAX_NEW_WORD_LENGTH
from tingzhun.language.tokens import is_han, to_script
from tingzhun.language.written_form import in_script
from tingzhun.workspace.editing.cells import Cells, text_of, units
from tingzhun.workspace.editing.hunks import Hunk, with_hunks

SAME_TIME: Seconds = 0.001  # times are stored to this
MAX_TEXT_LENGTH = 2000  # characters in an utterance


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
    suggested: tuple[Hunk, ...] = ()  # what the machine would change, once it is delivered
    revision: int = 0  # changes with each edit of the operator's, and with none of the machine's
    guess: str | None = None  # the machine's, of who spoke
    conflicts: tuple[Conflict, ...] = ()  # with the facts, in its last search
    cue_edits: tuple[CueEdit, ...] = ()
    # The operator's choice among the machine's labels, which mean nothing in another recording.
    alias: str | None = None
    # The last two authors who changed its text, each with the revision at which they last did.
    authors: tuple[tuple[str, int], ...] = ()
    translation: str = ""  # the other language of a bilingual cue

    @property
    def label(self) -> str | None:
        return self.speaker or self.alias or self.guess or self.channel

    @property
    def is_corrected(self) -> bool:
        return any(cell.machines_text != cell.column.best for cell in self.cells)

    @property
    def standing_conflicts(self) -> tuple[Conflict, ...]:
        """The conflicts that the operator has not corrected away."""
        return tuple(c for c in self.conflicts if c.term in self.text and c.place[:2] in self.text)

    @cached_property
    def text(self) -> str:
        return text_of(self.cells)

    @property
    def traditional(self) -> str:
        """Its text in traditional characters, with those that the operator chose herself."""
        letters, place = list(to_script(self.text, "traditional")), 0
        for cell in self.cells:
            if cell.traditional and cell.state == "typed" and is_han(cell.written):
                letters[place + len(cell.lead)] = cell.traditional
            place += len(cell.text)
        return "".join(letters)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(cell.column for cell in self.cells)

    @cached_property
    def suggestion(self) -> Cells | None:
        """Its cells with those of the machine's changes whose characters are still untouched."""
        if self.is_confirmed or not self.suggested:
            return None
        cells = with_hunks(self.cells, self.suggested, is_strict=True)
        return None if text_of(cells) == self.text else cells

    @property
    def suggested_text(self) -> str | None:
        return None if self.suggestion is None else text_of(self.suggestion)

    def span_of(self, cell: int) -> tuple[int, int]:
        """Return the span of the text that a cell has a share in. An empty cell's is empty."""
        first = next((run.start for run in units(self.cells) if cell in run), cell)
        start = len(text_of(self.cells[:first]) + self.cells[first].lead)
        return start, start + len(self.cells[first].written)

    def was_reworded(self, since: int, but_by: str) -> bool:
        """Return whether another author has changed its text since that revision.

        The author "" is any program that gave no name, and so counts as another.
        """
        return any(at > since and (name != but_by or not name) for name, at in self.authors)

    def as_utterance(
        self, lexicon: Lexicon, names: Container[str] = (), script: ChineseScript = "simplified"
    ) -> Utterance:
        """Divide it into words. Each of the `names` is one, so that no subtitle breaks it."""
        words = tuple(_words(self.cells, lexicon, names, self.cue_edits))
        start, end = (words[0].start, words[-1].end) if words else (self.start, self.end)
        understanding = Understanding(conflicts=self.standing_conflicts)
        rest = self.columns, None, understanding, self.cue_edits, self.translation
        utterance = in_script(Utterance(start, end, self.label, self.text, words, *rest), script)
        if script == "simplified":
            return utterance
        text, edges = self.traditional, pairwise([0, *accumulate(len(w.text) for w in words)])
        own = (replace(word, text=text[a:b]) for word, (a, b) in zip(words, edges, strict=True))
        return replace(utterance, text=text, words=tuple(own))

    def halves(self, cell: int) -> tuple["Draft", "Draft"]:
        """Split it before that cell. The second half has no id yet."""
        time = min(max(self.cells[cell].column.start, self.start + 2 * SAME_TIME), self.end)
        return self.cut(cell, time, time)

    def cut(self, cell: int, end: Seconds, start: Seconds) -> tuple["Draft", "Draft"]:
        """Split it before that cell, into a part that ends at `end` and one from `start`."""
        second = self._part(start, self.end, self.cells[cell:])
        return self._part(self.start, end, self.cells[:cell]), replace(second, id=0, translation="")

    def joined(self, other: "Draft", cells: Cells) -> "Draft":
        return replace(
            self,
            end=other.end,
            cells=cells,
            sources=tuple(dict.fromkeys(self.sources + other.sources)),
            suggested=tuple(dict.fromkeys(self.suggested + other.suggested)),
            conflicts=self.conflicts + other.conflicts,
            cue_edits=self.cue_edits + other.cue_edits,
            translation=f"{self.translation} {other.translation}".strip(),
        )

    def _part(self, start: Seconds, end: Seconds, cells: Cells) -> "Draft":
        return replace(
            self,
            start=start,
            end=end,
            cells=cells,
            sources=tuple(each for each in self.sources if each[0] < end and start < each[1]),
            suggested=tuple(
                each
                for each in self.suggested
                if start <= (each.old or each.new)[0].column.moment < end
            ),
            conflicts=tuple(each for each in self.conflicts if start <= each.start < end),
            cue_edits=tuple(each for each in self.cue_edits if start <= each.at < end),
        )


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
