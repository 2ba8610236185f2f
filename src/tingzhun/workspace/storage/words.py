"""The table of learned words, which has a row for each time that one was taught."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.terms import Term
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.database import Database

_DETAILS = ("readings", "aliases", "sounds_like", "unless")
_FORGOTTEN_IN = "recording = ? AND start < ? AND end > ?"


class WordTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._read: tuple[str | None, Mapping[str, Term]] = None, {}

    def by_text(self) -> Mapping[str, Term]:
        """Return the words, as the same object for as long as no process changes them."""
        stamp = self._database.value("SELECT group_concat(text || details) FROM words")
        if (read := self._read)[0] != stamp:
            self._read = read = stamp, self._gathered()
        return read[1]

    def taught_near(self, speaker: str | None, recording: int | None) -> set[str]:
        """Return the words that were taught by that speaker, or in that recording."""
        own = "SELECT id FROM utterances WHERE speaker = ? OR recording = ?"
        query = f"SELECT text FROM words WHERE utterance IN ({own})"
        return {text for (text,) in self._database.rows(query, speaker, recording)}

    def taught_by(self, utterance: int) -> list[str]:
        query = "SELECT text FROM words WHERE utterance = ? ORDER BY rowid"
        return [*dict.fromkeys(text for (text,) in self._database.rows(query, utterance))]

    def teach(self, terms: Iterable[Term], draft: Draft) -> None:
        """Insert the words that a draft teaches, but as they were forgotten or changed there."""
        query = f"SELECT text, successor FROM forgotten WHERE {_FORGOTTEN_IN} ORDER BY rowid"
        rows = self._database.rows(query, draft.recording, draft.end, draft.start)
        forgotten = {text: successor and Term(successor) for text, successor in rows}
        self.insert(filter(None, (forgotten.get(term.text, term) for term in terms)), draft.id)

    def allow_again(self, typed: str, draft: Draft) -> None:
        """Let a draft teach again the forgotten words that have just been typed in it."""
        query = f"DELETE FROM forgotten WHERE {_FORGOTTEN_IN} AND instr(?, text)"
        self._database.rows(query, draft.recording, draft.end, draft.start, typed)

    def insert(self, terms: Iterable[Term], utterance: int | None) -> None:
        for term in terms:
            given = {name: getattr(term, name) for name in ("kind", *_DETAILS)}
            details = {name: value for name, value in given.items() if value}
            stored = json.dumps({**details, "weight": term.weight}, ensure_ascii=False)
            self._database.rows("INSERT INTO words VALUES (?, ?, ?)", term.text, stored, utterance)

    def delete(self, texts: Iterable[str]) -> None:
        """Remove all of them for good or, if any is unknown, none."""
        with self._database.transaction():
            for text in dict.fromkeys(texts):
                self._remove(text, None)
        self._database.scrub()

    def change(self, text: str, to: str) -> list[int]:
        """Give a word's place to another, and return the utterances that taught it."""
        query = "SELECT utterance FROM words WHERE text = ?"
        teachers = [utterance for (utterance,) in self._database.rows(query, text)]
        if not teachers and to in self.by_text():  # a request that was sent again
            return []
        known = self.by_text().get(text, Term(text))
        self._remove(text, to)
        for utterance in teachers:
            self.insert([Term(to, sounds_like=known.sounds_like * (to == text))], utterance)
        return [*filter(None, teachers)]

    def _remove(self, text: str, successor: str | None) -> None:
        database = self._database
        database.rows("UPDATE forgotten SET successor = ? WHERE successor = ?", successor, text)
        database.rows(
            "INSERT INTO forgotten SELECT words.text, recording, start, "
            "json_extract(body, '$.end'), ? FROM words JOIN utterances ON id = utterance "
            "WHERE words.text = ?",
            *(successor, text),
        )
        if not database.write("DELETE FROM words WHERE text = ?", text):
            raise WorkspaceError(Message("word_not_learned", text=text))

    def delete_taught_by(self, utterance: int) -> None:
        self._database.rows("DELETE FROM words WHERE utterance = ?", utterance)

    def delete_from_samples_of(self, speaker: str) -> None:
        samples = "SELECT id FROM recordings WHERE is_sample AND speaker = ?"
        own = f"SELECT id FROM utterances WHERE recording IN ({samples})"
        self._database.rows(f"DELETE FROM words WHERE utterance IN ({own})", speaker)

    def _gathered(self) -> dict[str, Term]:
        terms: dict[str, Term] = {}
        weights: Counter[str] = Counter()
        rivals: dict[str, list[str]] = {}
        query = "SELECT text, details, utterance FROM words ORDER BY rowid"
        for text, stored, utterance in self._database.rows(query):
            known, details = terms.get(text, Term(text)), json.loads(stored)
            if utterance:  # another boundary stays only while every correction leaves it open
                own = details.pop("aliases", [])
                rivals[text] = [each for each in rivals.get(text, own) if each in own]
            weights[text] += details.get("weight", 1)
            lists = {
                n: (*dict.fromkeys([*getattr(known, n), *details.get(n, ())]),) for n in _DETAILS
            }
            kind = details.get("kind", known.kind)
            terms[text] = replace(known, kind=kind, weight=weights[text], **lists)  # type: ignore[arg-type]
        return {
            text: replace(term, aliases=(*dict.fromkeys([*term.aliases, *rivals.get(text, ())]),))
            for text, term in terms.items()
        }
