"""What recognition returns. Times are seconds from the start of the recording."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tingzhun.core.lattice import Lattice
from tingzhun.core.replies import Reply
from tingzhun.core.units import Seconds

SENTENCE_ENDS = "。？！"

_NEEDS_SPACE = re.compile(r"[a-z0-9]\n[a-z0-9]|[a-z0-9]{2}[,.?!;]\n[a-z]", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str  # one character or one Latin word; "" means "nothing here"
    probability: float


@dataclass(frozen=True, slots=True)
class Column:
    """The candidates that compete for one place in the spoken form, best first."""

    start: Seconds
    end: Seconds
    candidates: tuple[Candidate, ...]

    @property
    def best(self) -> str:
        return self.candidates[0].text

    @property
    def moment(self) -> Seconds:
        """A time that the same syllable has in any search. Early, since its end is less certain."""
        return self.start + min(self.end - self.start, 0.2) * 0.4


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # written form, with any punctuation that follows it
    start: Seconds
    end: Seconds
    columns: tuple[int, int]  # it stands for the utterance's columns[first:stop]


@dataclass(frozen=True, slots=True)
class Mention:
    """A listed term, where it was said."""

    text: str  # as it is written here, which may be an alias or a shortened name
    entities: tuple[str, ...]  # the listed terms that this text can stand for
    kind: str
    start: Seconds
    end: Seconds
    columns: tuple[int, int]
    confidence: float
    alternatives: tuple[Candidate, ...]  # other terms that may have been said instead


@dataclass(frozen=True, slots=True)
class Conflict:
    """The speaker put `term` in `place`, but the facts have it in `homes`."""

    term: str
    place: str
    homes: tuple[str, ...]
    start: Seconds
    end: Seconds


@dataclass(frozen=True, slots=True)
class Question:
    type: str
    example: str  # the nearest of the pack's, with its slots marked
    likeness: float  # to that example, from 0 to 1
    slots: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class GrammarMatch:
    rule: str | None = None  # None for speech outside the grammar
    slots: tuple[Mention, ...] = ()
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Understanding:
    """What guidance found in an utterance."""

    terms: tuple[Mention, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    question: Question | None = None  # None if no example is like it
    grammar: GrammarMatch | None = None  # None if there is no grammar
    reply: Reply | None = None  # None if there is no pack with questions or answers


class CueEdit(NamedTuple):
    """A subtitler's decision. It names a character by a time, which outlives any search."""

    at: Seconds
    # `break`: a cue starts at that character. `join`: none does. `keep`: all between the breaks
    # around it is one cue. `start` and `end` put that edge of its cue at `to`, and also break there
    # unless the cue is kept.
    kind: Literal["break", "join", "keep", "start", "end"]
    to: Seconds = 0

    def place(self, timed: Sequence[Column] | Sequence[Word]) -> int:
        """Return the index of the column or word that it names, or of the nearest."""
        distances = [max(each.start - self.at, self.at - each.end) for each in timed]
        return distances.index(min(distances))

    def edge(self, timed: Sequence[Column] | Sequence[Word]) -> int:
        """Return how many columns or words stand before the break that it is about."""
        return self.place(timed) + (self.kind == "end")


@dataclass(frozen=True, slots=True)
class Utterance:
    start: Seconds
    end: Seconds
    speaker: str | None
    text: str  # written form
    words: tuple[Word, ...]
    columns: tuple[Column, ...]
    lattice: Lattice | None = field(default=None, compare=False, repr=False)
    understanding: Understanding = Understanding()
    cue_edits: tuple[CueEdit, ...] = field(default=(), repr=False)
    translation: str = field(default="", repr=False)  # the other language of a bilingual cue

    @property
    def spoken(self) -> str:
        """The best candidates: numbers as they were said, and no punctuation."""
        return join_text(column.best for column in self.columns)


@dataclass(frozen=True, slots=True)
class Transcript:
    utterances: tuple[Utterance, ...]

    @property
    def text(self) -> str:
        return join_text(utterance.text for utterance in self.utterances)


def join_text(parts: Iterable[str]) -> str:
    """Join texts, with a space only where Latin words, numbers or English clauses would meet."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and _NEEDS_SPACE.search(f"{joined[-1][-3:]}\n{part[0]}"):
            joined.append(" ")
        joined.append(part)
    return "".join(joined)
