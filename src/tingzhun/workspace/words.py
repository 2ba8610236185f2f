"""The words that corrections have taught."""

import os
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tingzhun.core.errors import BadLineWarning
from tingzhun.core.messages import Message
from tingzhun.core.terms import MAX_TERM_LENGTH, Term
from tingzhun.domain.compiling import word_library
from tingzhun.domain.library import Library
from tingzhun.domain.names import Name, tidy, tidy_terms
from tingzhun.domain.pack_writing import write_terms
from tingzhun.domain.pronunciations import pronunciations
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import FUNCTION_WORDS, MAX_NEW_WORD_LENGTH, Segmentation
from tingzhun.language.tokens import is_han
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.tables import Storage

_IS_A_WORD = -16.0  # log frequency


class Words:
    def __init__(self, storage: Storage, lexicon: Lexicon) -> None:
        self._storage, self._lexicon = storage, lexicon
        self._compiled = lru_cache(16)(self._compile)

    def all(self) -> list[Term]:
        """Return the learned words. A word's weight is the number of times that it was taught."""
        return list(self._storage.words.by_text().values())

    def libraries(self, speaker: str | None, recording: int | None) -> tuple[Library, ...]:
        """Compile the words that this speaker or recording taught, and apart from them the rest."""
        near, terms = self._storage.words.taught_near(speaker, recording), self.all()
        parts = (
            (is_near, tuple(t for t in terms if (t.text in near) == is_near))
            for is_near in (True, False)
        )
        return tuple(self._compiled(words, is_near) for is_near, words in parts if words)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write them as a table that `--terms` reads too."""
        write_terms(Path(path), self.all())

    def import_from(self, path: str | os.PathLike[str]) -> int:
        """Add the words of any term file, and return how many were new."""
        problems: list[str] = []
        terms = []
        for term in tidy_terms(read_terms(Path(path), problems), self._lexicon, problems):
            try:
                pronunciations(Name(term.text, is_short=False, terms=[term]))
                terms.append(term)
            except ValueError as error:
                problems.append(Message("cause", place=term.origin, cause=error))
        for problem in problems:
            warnings.warn(problem, BadLineWarning, stacklevel=2)
        with self._storage.transaction():
            known = set(self._storage.words.by_text())
            self._storage.words.insert((term for term in terms if term.text not in known), None)
        return len({term.text for term in terms} - known)

    def forget(self, *texts: str) -> None:
        self._storage.words.delete(tidy(text, self._lexicon) for text in texts)

    def _compile(self, words: tuple[Term, ...], is_near: bool) -> Library:
        return word_library(words, self._lexicon, is_near=is_near)


def corrected_words(draft: Draft, lexicon: Lexicon) -> Iterator[Term]:
    """Yield the whole word or name around each character that the operator changed."""
    spoken = [cell for cell in draft.cells if cell.column.best]
    # A mark stands as a token, so that no word runs across it.
    cells = [each for cell in spoken for each in ([cell, None] if cell.mark else [cell])]
    tokens = [cell.column.best if cell else "，" for cell in cells]
    sentence = Segmentation(tokens, lexicon)
    words: list[range] = []
    for place, cell in enumerate(cells):
        token = tokens[place]
        if cell is None or cell.was in (None, token) or not any(map(str.isalpha, cell.written)):
            continue
        if not is_han(token) and 1 < len(token) <= MAX_TERM_LENGTH:
            # What was heard for it counts only if it is no word, for then this is no rewording.
            was = cell.was or ""
            is_noise = 1 < len(was) <= len(token) and lexicon.log_frequencies([was])[0] < _IS_A_WORD
            yield Term(token, sounds_like=(was,) if is_noise and is_han(was) else ())
        elif is_han(token):
            word = sentence.word_around(place)
            is_grammar = token in FUNCTION_WORDS and (cell.was in FUNCTION_WORDS or len(word) < 3)
            if len(word) > 1 and not is_grammar:
                words.append(word)
    # Two corrected characters may each have found only a part of their name.
    joined: list[range] = []
    for word in sorted(words, key=lambda word: word.start):
        if (
            joined
            and word.start < joined[-1].stop
            and word.stop - joined[-1].start <= MAX_NEW_WORD_LENGTH
        ):
            word = range(joined[-1].start, max(word.stop, joined.pop().stop))
        joined.append(word)
    yield from (Term("".join(tokens[word.start : word.stop])) for word in joined)
