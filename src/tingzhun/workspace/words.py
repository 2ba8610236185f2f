"""The words that corrections have taught."""

import os
import warnings
from functools import lru_cache
from pathlib import Path

from tingzhun.core.errors import BadLineWarning, WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.terms import MAX_TERM_LENGTH, Term
from tingzhun.domain.compiling import word_library
from tingzhun.domain.library import Library
from tingzhun.domain.names import Name, tidy, tidy_terms
from tingzhun.domain.pack_writing import write_terms
from tingzhun.domain.pronunciations import pronunciations
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.storage.tables import Storage


class Words:
    def __init__(self, storage: Storage, lexicon: Lexicon) -> None:
        self._storage, self._lexicon = storage, lexicon
        self._compiled = lru_cache(16)(self._compile)

    def all(self) -> list[Term]:
        """Return the learned words. A word's weight is the number of times that it was taught.

        Its aliases are the other boundaries that it may have, which are listened for too.
        """
        return list(self._storage.words.by_text().values())

    def taught_by(self, utterance: int) -> list[Term]:
        known = self._storage.words.by_text()
        return [known[text] for text in self._storage.words.taught_by(utterance) if text in known]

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


def check_word(text: str) -> None:
    """Refuse a text that could not be listened for."""
    try:
        if not 1 < len(text) <= MAX_TERM_LENGTH or not text.isprintable():
            raise ValueError(Message("bad_word", maximum=MAX_TERM_LENGTH))
        pronunciations(Name(text, is_short=False, terms=[Term(text)]))
    except ValueError as error:
        raise WorkspaceError(*error.args) from error
