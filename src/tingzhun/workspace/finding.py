"""Searching all stored text for words, by their letters and by their sound."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.units import Seconds
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tokens import is_han, searchable
from tingzhun.workspace.editing.cells import Cell
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.tables import Storage

MAX_WORDS, MAX_LETTERS = 10, 200

_CHECKED_FOR_A_HIT = 1.2  # utterances that may sound like the words, in each of two rounds
# The least likeness of two characters, of three, of four and of more.
_MIN_LIKENESS = (-5.0, -10.0, -15.0, -20.0)


@dataclass(frozen=True)
class Hit:
    recording: int
    name: str  # the recording's
    utterance: int
    start: Seconds  # of the first word that was found
    speaker: str | None
    text: str  # the utterance's, with the next one's if a word runs into that
    spans: tuple[tuple[int, int], ...]  # of the words in `text`
    is_by_sound: bool  # the text has other characters in the place of a word


class _Place(NamedTuple):
    span: tuple[int, int]
    likeness: float | None = None  # None if it was found by its letters


def find(storage: Storage, query: str, limit: int, *, by_sound: bool) -> list[Hit]:
    """Return the hits by letters, the newest recording first, then the likeliest by sound."""
    words = [
        *dict.fromkeys(filter(None, ("".join(c for _, c in searchable(w)) for w in query.split())))
    ]
    if not 0 < len(words) <= MAX_WORDS or len("".join(words)) > MAX_LETTERS:
        raise WorkspaceError(Message("nothing_to_search", words=MAX_WORDS, letters=MAX_LETTERS))
    index = storage.search_index
    index.catch_up()
    exact = islice(_hits(storage, index.with_letters(words), words, None), limit)
    hits = sorted((hit for hit, _ in exact), key=lambda hit: (-hit.recording, hit.start))
    seen = {hit.utterance for hit in hits}
    alike: list[tuple[Hit, float]] = []
    for has_slip in (False, True) if by_sound and len(hits) < limit else ():
        unseen = (n for n in index.sounding_like(words, has_slip=has_slip) if n not in seen)
        seen.update(numbers := list(islice(unseen, round(_CHECKED_FOR_A_HIT * limit))))
        alike += _hits(storage, numbers, words, index.sounds)
    return [*hits, *(hit for hit, _ in sorted(alike, key=lambda each: -each[1]))][:limit]


def _hits(
    storage: Storage, numbers: Iterable[int], words: Sequence[str], sounds: Sounds | None
) -> Iterator[tuple[Hit, float]]:
    """Yield those of the utterances that do have the words, each with its likeness."""
    for number in numbers:
        draft = storage.utterances.find(number, is_brief=sounds is None)
        if not (draft and (name := storage.recordings.name(draft.recording))):
            continue
        line = _Line([draft])
        if not all(places := [line.find(word, sounds) for word in words]):
            if not (following := storage.utterances.next_in_channel(draft)):
                continue
            if all(_Line([following]).find(word, None) for word in words):
                continue  # that is a hit of its own
            line = _Line([draft, following])
            places = [line.find(word, sounds) for word in words]
        found = sorted(filter(None, places), key=lambda place: place.span)
        if len(found) == len(words) and (first := found[0].span[0]) < len(draft.text):
            scores = [place.likeness for place in found if place.likeness is not None]
            spans = tuple(place.span for place in found)
            where = draft.recording, name, number, line.time_at(first), draft.label
            yield Hit(*where, line.text, spans, bool(scores)), sum(scores)


class _Line:
    """Utterances that follow each other, as one text."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._cells = [cell for draft in drafts for cell in draft.cells]
        self.text = "".join(draft.text for draft in drafts)
        self._letters = searchable(self.text)

    def find(self, word: str, sounds: Sounds | None) -> _Place | None:
        letters = self._letters
        if (first := "".join(letter for _, letter in letters).find(word)) >= 0:
            return _Place((letters[first][0], letters[first + len(word) - 1][0] + 1))
        return self._by_sound(word, sounds) if sounds and is_han(word) and len(word) > 1 else None

    def time_at(self, offset: int) -> Seconds:
        return next(cell.column.start for cell, (_, stop) in self._spoken if offset < stop)

    def _by_sound(self, word: str, sounds: Sounds) -> _Place | None:
        columns = [cell.column for cell, _ in self._spoken]
        firsts = range(len(columns) - len(word) + 1)
        scored = ((sounds.likeness(word, columns[n : n + len(word)]), n) for n in firsts)
        likeness, first = max(scored, default=(-math.inf, 0))
        if likeness < _MIN_LIKENESS[min(len(word) - 2, len(_MIN_LIKENESS) - 1)]:
            return None
        span = self._spoken[first][1][0], self._spoken[first + len(word) - 1][1][1]
        is_as_said = word == "".join(each.best for each in columns[first : first + len(word)])
        return _Place(span, None if is_as_said else likeness)  # a number, which has digits here

    @cached_property
    def _spoken(self) -> list[tuple[Cell, tuple[int, int]]]:
        """The cells that were spoken, each with the span of the text that it has a share in."""
        spoken, offset, span = [], 0, (0, 0)
        for cell in self._cells:
            if cell.written:
                span = offset + len(cell.lead), offset + len(cell.lead + cell.written)
            if cell.column.best:
                spoken.append((cell, span))
            offset += len(cell.text)
        return spoken
