"""Utterances and the history of their edits. Saving one keeps all that follows from it in step."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tingzhun.core.errors import EditConflictError, NotFoundError, WorkspaceError
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.database import Database
from tingzhun.workspace.draft_rows import FIELDS, draft_of, row_of
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.syllable_index import pairs_of_columns
from tingzhun.workspace.words import Words

_SAVED = f"{FIELDS}, revision, text, guess"
_MOST_IN_FULL = 30  # changed utterances that are reported with all their candidates
_LONGEST_UTTERANCE: Seconds = 900
_NOT_TRASHED = "recording IN (SELECT id FROM recordings WHERE NOT is_trashed)"


@dataclass(frozen=True)
class Changes:
    stamp: int
    drafts: list[Draft]
    removed: list[int]
    is_brief: bool


class Store:
    def __init__(self, database: Database, words: Words, lexicon: Lexicon) -> None:
        self._database, self._words, self._lexicon = database, words, lexicon

    def get(self, utterance: int) -> Draft:
        found = self.find("id = ?", utterance)
        if not found:
            raise NotFoundError(f"there is no utterance {utterance}")
        return found[0]

    def find(
        self, condition: str, *values: object, limit: int = -1, is_brief: bool = False
    ) -> list[Draft]:
        query = f"SELECT * FROM utterances WHERE {condition} AND {_NOT_TRASHED}"
        rows = self._database.rows(f"{query} ORDER BY recording, start, id LIMIT ?", *values, limit)
        return [draft_of(row, is_brief=is_brief) for row in rows]

    def overlapping(self, recording: int, start: Seconds, end: Seconds) -> list[Draft]:
        """Brief ones."""
        near = "recording = ? AND start BETWEEN ? AND ? AND json_extract(body, '$.end') > ?"
        return self.find(near, recording, start - _LONGEST_UTTERANCE, end, start, is_brief=True)

    def stamp(self) -> int:
        return int(self._database.value("SELECT coalesce(max(stamp), 0) FROM changes"))

    def changes(self, recording: int, since: int | None, also: int = 0) -> Changes:
        """All its utterances, or those that have changed since an earlier answer's stamp."""
        stamp = self.stamp()  # first, so that a change meanwhile is reported twice and not never
        if since is None:
            return Changes(stamp, self.find("recording = ?", recording, is_brief=True), [], True)
        query = "SELECT utterance FROM changes WHERE recording = ? AND stamp > ?"
        numbers = {number for (number,) in self._database.rows(query, recording, since)}
        is_brief = len(numbers) > _MOST_IN_FULL
        drafts = self.find(
            f"id IN ({query} UNION SELECT ?)", recording, since, also, is_brief=is_brief
        )
        return Changes(stamp, drafts, sorted(numbers - {each.id for each in drafts}), is_brief)

    def edit(self, operation: str, before: Sequence[Draft], after: Sequence[Draft]) -> list[Draft]:
        """The operator's change to what the operator saw. It outranks any of the machine's."""
        database = self._database
        with database.writing():
            for draft in before:
                current = self.find("id = ?", draft.id)
                if not current or current[0].revision != draft.revision:
                    now = f"reads {current[0].text}" if current else "is gone"
                    raise EditConflictError(f"utterance {draft.id} was edited elsewhere, and {now}")
            recording = (*before, *after)[0].recording
            database.rows("DELETE FROM edits WHERE recording = ? AND is_undone", recording)
            edit = database.value(
                "INSERT INTO edits (recording, operation) VALUES (?, ?) RETURNING id",
                recording,
                operation,
            )
            saved = self._replace(before, after)
            self._remember(edit, before, is_after=False)
            self._remember(edit, saved, is_after=True)
        return saved

    def step(self, recording: int, *, forward: bool) -> list[Draft]:
        """Undo the recording's last edit, or redo the one that was last undone."""
        database = self._database
        with database.writing():
            edit = database.value(
                f"SELECT {'min' if forward else 'max'}(id) FROM edits "
                f"WHERE recording = ? AND is_undone = ? AND {_NOT_TRASHED}",
                *(recording, forward),
            )
            if edit is None:
                raise WorkspaceError(f"nothing to {'redo' if forward else 'undo'}")
            database.rows("UPDATE edits SET is_undone = ? WHERE id = ?", not forward, edit)
            query = "SELECT * FROM versions WHERE edit = ? AND is_after = ? ORDER BY start"
            now, wanted = (
                list(map(draft_of, database.rows(query, edit, side)))
                for side in (not forward, forward)
            )
            # With what the machine has changed since, so that stepping back gives just this again.
            now = [self.get(draft.id) for draft in now]
            self._remember(edit, now, is_after=not forward)
            return self._replace(now, wanted)

    def update(self, utterance: int, change: Callable[[Draft], Draft]) -> Draft | None:
        """The machine's change, made to the utterance as it is at this moment."""
        with self._database.writing():
            for current in self.find("id = ? AND NOT is_confirmed", utterance):
                changed = change(current)
                return self.save(changed) if changed != current else current
        return None

    def save(self, draft: Draft) -> Draft:
        database = self._database
        with database.writing():
            updates = ", ".join(f"{name} = excluded.{name}" for name in _SAVED.split(", ")[2:])
            [row] = database.rows(
                f"INSERT INTO utterances ({_SAVED}, is_delivered) VALUES (?{', ?' * 10}) "
                f"ON CONFLICT DO UPDATE SET {updates} RETURNING *",
                *(*row_of(draft), draft.revision, draft.text, draft.guess, draft.is_delivered),
            )
            draft = draft_of(row)
            database.rows("DELETE FROM syllables WHERE utterance = ?", draft.id)
            pairs = [] if draft.is_confirmed else [*pairs_of_columns(draft.columns, self._lexicon)]
            database.rows(
                "INSERT INTO syllables SELECT ?, value, ? FROM json_each(?)",
                *(draft.recording, draft.id, json.dumps(pairs)),
            )
        return draft

    def _remember(self, edit: int, drafts: Sequence[Draft], *, is_after: bool) -> None:
        query = f"REPLACE INTO versions (edit, is_after, {FIELDS}) VALUES (?{', ?' * 8})"
        for draft in drafts:
            self._database.rows(query, edit, is_after, *row_of(draft))

    def _replace(self, old: Sequence[Draft], new: Sequence[Draft]) -> list[Draft]:
        database, kept = self._database, {draft.id: draft for draft in new}
        revision = database.value(
            "INSERT INTO settings VALUES ('revision', 1) "
            "ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
        )
        was_delivered, guesses = False, {}
        for draft in old:
            query = "SELECT is_delivered, guess FROM utterances WHERE id = ?"
            [(is_delivered, guesses[draft.id])] = database.rows(query, draft.id)
            was_delivered |= is_delivered
            successor = kept.get(draft.id)
            if successor is None or _teaching(successor) != _teaching(draft):
                self._words.unlearn(draft.id)
                taught = "SELECT speaker FROM taught WHERE utterance = ?"
                database.rows(f"DELETE FROM voices WHERE speaker IN ({taught})", draft.id)
            if successor is None:
                database.rows("DELETE FROM utterances WHERE id = ?", draft.id)
        usual = next(iter(guesses.values()), None)
        saved = [
            self.save(
                replace(
                    d, revision=revision, is_delivered=was_delivered, guess=guesses.get(d.id, usual)
                )
            )
            for d in new
        ]
        unchanged = {draft.id: _teaching(draft) for draft in old}
        for draft in saved:
            if draft.is_confirmed and unchanged.get(draft.id) != _teaching(draft):
                self._words.learn(draft)
        return saved


def _teaching(draft: Draft) -> tuple[object, ...]:
    return draft.is_confirmed, draft.speaker, [column.best for column in draft.columns]
