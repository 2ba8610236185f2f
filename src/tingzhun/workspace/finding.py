"""Searching all stored text for words, by their letters and by their sound."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.transcript import SENTENCE_ENDS
from tingzhun.core.units import Seconds
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tokens import is_han, searchable
from tingzhun.workspace.editing.cells import Cell
from tingzhun.workspace.storage.draft_rows import Glimpse
from tingzhun.workspace.storage.tables import Storage

MAX_WORDS, MAX_LETTERS = 10, 200

_CHECKED_FOR_A_HIT = 1.2  # utterances that may sound like the words, in each of two rounds
# The least likeness of one character, of two, and so on.
_MIN_LIKENESS = (math.inf, -4.0, -10.5, -14.0, -17.5)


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
    """Where a line has a word: in `letters` of its text, or by sound in its spoken `columns`."""

    letters: tuple[int, int] | None = None
    columns: range = range(0)
    likeness: float = 0


class _Match(NamedTuple):
    line: "_Line"
    places: list[_Place]

    @property
    def likeness(self) -> float:
        return sum(place.likeness for place in self.places)


def find(storage: Storage, query: str, limit: int, *, by_sound: bool) -> list[Hit]:
    """Return the hits by letters, the newest recording first, then the likeliest by sound."""
    words = [
        *dict.fromkeys(filter(None, ("".join(c for _, c in searchable(w)) for w in query.split())))
    ]
    if not 0 < len(words) <= MAX_WORDS or len("".join(words)) > MAX_LETTERS:
        raise WorkspaceError(Message("nothing_to_search", words=MAX_WORDS, letters=MAX_LETTERS))
    index = storage.search_index
    index.catch_up()
    exact = _hits(storage, _matches(storage, index.with_letters(words), words, None))
    hits = sorted(islice(exact, limit), key=lambda hit: (-hit.recording, hit.start))
    seen = {hit.utterance for hit in hits}
    alike: list[_Match] = []
    for has_slip in (False, True) if by_sound and len(hits) < limit else ():
        unseen = (n for n in index.sounding_like(words, has_slip=has_slip) if n not in seen)
        seen.update(numbers := list(islice(unseen, round(_CHECKED_FOR_A_HIT * limit))))
        alike += _matches(storage, numbers, words, index.sounds)
        if len(hits) + len(alike) >= limit:
            break
    alike.sort(key=lambda match: -match.likeness)
    return [*hits, *islice(_hits(storage, alike), limit - len(hits))]


def _matches(
    storage: Storage, numbers: Iterable[int], words: Sequence[str], sounds: Sounds | None
) -> Iterator[_Match]:
    """Yield those of the utterances that do have the words, alone or with the next."""
    for own in filter(None, map(storage.utterances.glimpse, numbers)):
        line = _Line([own])
        places = line.find(words, sounds)
        if not places and (following := storage.utterances.glimpse_after(own.id)):
            line = _Line([own, following])
            # By sound, one word is not looked for across the end of a sentence.
            is_closed = len(words) == 1 and own.text.endswith(tuple(SENTENCE_ENDS))
            places = line.find(words, None if is_closed else sounds)
        if any(map(line.is_in_first, places)):  # or else the next is a hit of its own
            yield _Match(line, places)


def _hits(storage: Storage, matches: Iterable[_Match]) -> Iterator[Hit]:
    for line, places in matches:
        draft, spans = line.parts[0].draft, tuple(sorted(map(line.span_of, places)))
        if name := storage.recordings.name(draft.recording):
            where = draft.recording, name, draft.id, line.time_at(spans[0][0]), draft.label
            yield Hit(*where, line.text, spans, any(place.likeness for place in places))


class _Line:
    """Utterances that follow each other, as one text."""

    def __init__(self, parts: Sequence[Glimpse]) -> None:
        self.parts = parts
        self.text = "".join(part.text for part in parts)

    def find(self, words: Sequence[str], sounds: Sounds | None) -> list[_Place]:
        """Return each word's place, or none if one is missing."""
        letters = searchable(self.text)
        plain, places = "".join(letter for _, letter in letters), []
        for word in words:
            if (first := plain.find(word)) >= 0:
                places.append(_Place((letters[first][0], letters[first + len(word) - 1][0] + 1)))
            elif place := sounds and is_han(word) and self._by_sound(word, sounds):
                places.append(place)
            else:
                return []
        return places

    def is_in_first(self, place: _Place) -> bool:
        if place.letters:
            return place.letters[0] < len(self.parts[0].text)
        return place.columns.start < len(self.parts[0].candidates)

    def span_of(self, place: _Place) -> tuple[int, int]:
        spoken, columns = self._spoken, place.columns
        return place.letters or (spoken[columns[0]][1][0], spoken[columns[-1]][1][1])

    def time_at(self, offset: int) -> Seconds:
        return next(cell.column.start for cell, (_, stop) in self._spoken if offset < stop)

    def _by_sound(self, word: str, sounds: Sounds) -> _Place | None:
        columns = [column for part in self.parts for column in part.candidates]
        likeness, first = sounds.best_match(word, columns)
        if likeness < _MIN_LIKENESS[min(len(word), len(_MIN_LIKENESS)) - 1]:
            return None
        stretch = range(first, first + len(word))
        is_as_said = word == "".join(columns[n][0][0] for n in stretch)  # a number, in digits here
        return _Place(None, stretch, 0 if is_as_said else likeness)

    @cached_property
    def _spoken(self) -> list[tuple[Cell, tuple[int, int]]]:
        """The cells that were spoken, each with the span of the text that it has a share in."""
        spoken, offset, span = [], 0, (0, 0)
        for cell in (cell for part in self.parts for cell in part.draft.cells):
            if cell.written:
                span = offset + len(cell.lead), offset + len(cell.lead + cell.written)
            if cell.column.best:
                spoken.append((cell, span))
            offset += len(cell.text)
        return spoken
