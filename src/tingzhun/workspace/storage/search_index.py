"""The full-text index of utterances: their letters, and the sounds of their candidates.

A row goes on a little into the next utterance, so that a word is found across the two. It has
all of that one's letters apart, for a search's other words. The index only narrows a search down:
what it gives has yet to be checked.
"""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tingzhun.core.errors import StorageError
from tingzhun.core.messages import Message
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tokens import is_han, searchable
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.draft_rows import draft_of
from tingzhun.workspace.storage.utterances import UtteranceTable

_OVERLAP = 6  # letters or columns
_AT_ONCE = 200  # changes in a transaction, so that no edit waits for long
_PAGE = 100
_MAX_APART = 1  # sounds of a column, in the pairs that bridge a slip

logger = logging.getLogger(__name__)


class SearchIndex:
    def __init__(self, database: Database, utterances: UtteranceTable, lexicon: Lexicon) -> None:
        self._database, self._utterances = database, utterances
        self.sounds = Sounds(lexicon)

    def catch_up(self) -> None:
        """Index what has changed. It is put off until now, so that an edit does not pay for it."""
        database = self._database
        query = (
            "SELECT stamp, utterance FROM changes WHERE stamp > "
            "(SELECT value FROM settings WHERE name = 'indexed') ORDER BY stamp LIMIT ?"
        )
        try:
            while database.rows(query, 1):
                with database.transaction():
                    if changes := database.rows(query, _AT_ONCE):
                        self._index([utterance for _, utterance in changes])
                        database.write(
                            "UPDATE settings SET value = ? WHERE name = 'indexed'", changes[-1][0]
                        )
        except StorageError as error:
            logger.warning(Message("index_behind", cause=error))

    def with_letters(self, words: Sequence[str]) -> Iterator[int]:
        """Yield the utterances that may have all these `searchable` words, the newest first."""
        in_either = (_phrase(word, "{letters following}") for word in words if words[1:])
        return self._matching(" AND ".join([f"({' OR '.join(map(_phrase, words))})", *in_either]))

    def sounding_like(self, words: Sequence[str], *, has_slip: bool) -> Iterator[int]:
        """Yield those that lack a word, but may have its sound, or all of that but one syllable."""
        wanted = " AND ".join(f"({self._either_way(word, has_slip)})" for word in words)
        return self._matching(f"({wanted}) NOT ({' AND '.join(map(_phrase, words))})")

    def _either_way(self, word: str, has_slip: bool) -> str:
        sounds = [self.sounds.of_character(each) for each in word[: _OVERLAP + 1]]
        if not (is_han(word) and len(word) > 1 and all(sounds)):
            return _phrase(word)
        ways = []
        for slip in range(len(sounds)) if has_slip and len(sounds) > 2 else [-1]:
            kept = pairwise(n for n in range(len(sounds)) if n != slip)
            pairs = (_pairs(sounds[a : b + 1], b - a) for a, b in kept)
            ways.append(" AND ".join(f"({' OR '.join(each)})" for each in pairs))
        return " OR ".join([_phrase(word), *(f"({way})" for way in ways)])

    def _matching(self, expression: str) -> Iterator[int]:
        query = (
            "SELECT rowid FROM search_index WHERE search_index MATCH ? AND rowid < ? "
            "ORDER BY rowid DESC LIMIT ?"
        )
        below = 2**62
        while True:
            numbers = [number for (number,) in self._database.rows(query, expression, below, _PAGE)]
            yield from numbers
            if len(numbers) < _PAGE:
                return
            below = numbers[-1]

    def _index(self, numbers: Sequence[int]) -> None:
        """Index those utterances, in the trash too, and those that run on into them."""
        marks = ", ".join("?" * len(numbers))
        rows = self._database.rows(f"SELECT * FROM utterances WHERE id IN ({marks})", *numbers)
        drafts = {row["id"]: draft_of(row) for row in rows}
        for draft in list(drafts.values()):
            if (number := self._utterances.neighbour(draft, -1)) and number not in drafts:
                drafts[number] = self._read(number)
        for draft in drafts.values():
            number = self._utterances.neighbour(draft, 1)
            self._write(draft, (drafts.get(number) or self._read(number)) if number else None)

    def _read(self, number: int) -> Draft:
        return draft_of(self._database.rows("SELECT * FROM utterances WHERE id = ?", number)[0])

    def _write(self, draft: Draft, following: Draft | None) -> None:
        letters = [letter for _, letter in searchable(draft.text)]
        columns = [each for each in draft.columns if each.best]
        later = [letter for _, letter in searchable(following.text)] if following else []
        if following:
            columns += [each for each in following.columns if each.best][:_OVERLAP]
        heard = list(map(self.sounds.of_column, columns))
        sounds = _pairs(heard, 1) + _pairs([each[:_MAX_APART] for each in heard], 2)
        self._database.write("DELETE FROM search_index WHERE rowid = ?", draft.id)
        self._database.write(
            "INSERT INTO search_index (rowid, letters, sounds, following) VALUES (?, ?, ?, ?)",
            *(draft.id, *map(" ".join, (letters + later[:_OVERLAP], sounds, later))),
        )


def _phrase(word: str, fields: str = "letters") -> str:
    """Only letters and digits are left of a word, so it needs no escaping."""
    return f'{fields}: "{" ".join(word[: _OVERLAP + 1])}"'


def _pairs(sounds: Sequence[Sequence[int]], distance: int) -> list[str]:
    """Name each pair of syllables at that distance. No letter's token is as long."""
    pairs, sign = zip(sounds, sounds[distance:], strict=False), "x" * distance
    return [
        *dict.fromkeys(f"s{a:x}{sign}{b:x}" for one, other in pairs for a in one for b in other)
    ]
