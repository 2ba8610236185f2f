"""The words that corrections have taught."""

import json
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tingzhun.core.errors import BadLineWarning, WorkspaceError
from tingzhun.core.terms import LONGEST_TERM, Term
from tingzhun.domain.library import Library
from tingzhun.domain.names import Name, tidy, tidy_terms
from tingzhun.domain.pack_writing import write_terms
from tingzhun.formats.term_files import read_terms
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import FUNCTION_WORDS, LONGEST_NEW_WORD, word_around
from tingzhun.language.script import is_han
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Draft

_DETAILS = ("readings", "aliases", "sounds_like", "unless")
_IS_A_WORD = -16.0  # log frequency


class Words:
    def __init__(self, database: Database, lexicon: Lexicon) -> None:
        self._database, self._lexicon = database, lexicon
        self._read: tuple[str | None, Mapping[str, Term]] = None, {}
        self._compiled = lru_cache(16)(self._compile)

    def all(self) -> list[Term]:
        """A word's weight is the number of times that it was taught."""
        return list(self.by_text().values())

    def by_text(self) -> Mapping[str, Term]:
        """The same object for as long as no process changes the words."""
        stamp = self._database.value("SELECT group_concat(text || details) FROM words")
        if (read := self._read)[0] != stamp:
            self._read = read = stamp, self._gathered()
        return read[1]

    def _gathered(self) -> dict[str, Term]:
        terms: dict[str, Term] = {}
        weights: Counter[str] = Counter()
        for text, stored in self._database.rows("SELECT text, details FROM words ORDER BY rowid"):
            known, details = terms.get(text, Term(text)), json.loads(stored)
            weights[text] += details.get("weight", 1)
            lists = {
                n: (*dict.fromkeys([*getattr(known, n), *details.get(n, ())]),) for n in _DETAILS
            }
            kind = details.get("kind", known.kind)
            terms[text] = replace(known, kind=kind, weight=weights[text], **lists)  # type: ignore[arg-type]
        return terms

    def libraries(self, speaker: str | None, recording: int | None) -> tuple[Library, ...]:
        """The words that this speaker or recording taught, and the others."""
        own = "SELECT id FROM utterances WHERE speaker = ? OR recording = ?"
        rows = self._database.rows(
            f"SELECT text FROM words WHERE utterance IN ({own})", speaker, recording
        )
        near, terms = {text for (text,) in rows}, self.all()
        parts = (
            (is_near, tuple(t for t in terms if (t.text in near) == is_near))
            for is_near in (True, False)
        )
        return tuple(self._compiled(words, is_near) for is_near, words in parts if words)

    def _compile(self, words: tuple[Term, ...], is_near: bool) -> Library:
        from tingzhun.domain.compiling import word_library

        return word_library(words, self._lexicon, is_near=is_near)

    def export(self, path: str | os.PathLike[str]) -> None:
        """As a table that `--terms` reads too."""
        write_terms(Path(path), self.all())

    def import_from(self, path: str | os.PathLike[str]) -> int:
        """From any term file. Gives the number of words that were new."""
        from tingzhun.domain.forms import sayings

        problems: list[str] = []
        terms = []
        for term in tidy_terms(read_terms(Path(path), problems), self._lexicon, problems):
            try:
                sayings(Name(term.text, is_short=False, terms=[term]))
                terms.append(term)
            except ValueError as error:
                problems.append(f"{term.origin}: {error}")
        for problem in problems:
            warnings.warn(problem, BadLineWarning, stacklevel=2)
        with self._database.writing():
            known = set(self.by_text())
            self._insert((term for term in terms if term.text not in known), None)
        return len({term.text for term in terms} - known)

    def forget(self, *texts: str) -> None:
        with self._database.writing():
            for text in dict.fromkeys(tidy(text, self._lexicon) for text in texts):
                if not self._database.rows("DELETE FROM words WHERE text = ? RETURNING 1", text):
                    raise WorkspaceError(f"{text} is not among the learned words")
        self._database.scrub()

    def learn(self, draft: Draft) -> None:
        self._insert(dict.fromkeys(_corrected_words(draft, self._lexicon)), draft.id)

    def unlearn(self, utterance: int) -> None:
        self._database.rows("DELETE FROM words WHERE utterance = ?", utterance)

    def _insert(self, terms: Iterable[Term], utterance: int | None) -> None:
        for term in terms:
            given = {name: getattr(term, name) for name in ("kind", *_DETAILS)}
            details = {name: value for name, value in given.items() if value}
            stored = json.dumps({**details, "weight": term.weight}, ensure_ascii=False)
            self._database.rows("INSERT INTO words VALUES (?, ?, ?)", term.text, stored, utterance)


def _corrected_words(draft: Draft, lexicon: Lexicon) -> Iterator[Term]:
    spoken = [cell for cell in draft.cells if cell.column.best]
    # A mark stands as a token, so that no word runs across it.
    cells = [each for cell in spoken for each in ([cell, None] if cell.mark else [cell])]
    tokens = [cell.column.best if cell else "，" for cell in cells]
    words: list[range] = []
    for place, cell in enumerate(cells):
        token = tokens[place]
        if cell is None or cell.was in (None, token) or not any(map(str.isalpha, cell.written)):
            continue
        if not is_han(token) and 1 < len(token) <= LONGEST_TERM:
            # What was heard for it counts only if it is no word, for then this is no rewording.
            was = cell.was or ""
            is_noise = 1 < len(was) <= len(token) and lexicon.log_frequencies([was])[0] < _IS_A_WORD
            yield Term(token, sounds_like=(was,) if is_noise and is_han(was) else ())
        elif is_han(token):
            word = word_around(tokens, place, lexicon)
            is_grammar = token in FUNCTION_WORDS and (cell.was in FUNCTION_WORDS or len(word) < 3)
            if len(word) > 1 and not is_grammar:
                words.append(word)
    # Two corrected characters may each have found only a part of their name.
    joined: list[range] = []
    for word in sorted(words, key=lambda word: word.start):
        if (
            joined
            and word.start < joined[-1].stop
            and word.stop - joined[-1].start <= LONGEST_NEW_WORD
        ):
            word = range(joined[-1].start, max(word.stop, joined.pop().stop))
        joined.append(word)
    yield from (Term("".join(tokens[word.start : word.stop])) for word in joined)
