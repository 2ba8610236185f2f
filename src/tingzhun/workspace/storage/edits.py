"""The tables of edits: the drafts before and after each, and who made it."""

from collections.abc import Sequence

from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.draft_rows import FIELDS, draft_of, row_of
from tingzhun.workspace.storage.utterances import NOT_TRASHED


class EditTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, recording: int, operation: str) -> int:
        """Add an edit and return its number. Those that were undone can no longer be redone."""
        self._database.rows("DELETE FROM edits WHERE recording = ? AND is_undone", recording)
        query = "INSERT INTO edits (recording, operation) VALUES (?, ?) RETURNING id"
        return int(self._database.value(query, recording, operation))

    def step(self, recording: int, *, forward: bool) -> int | None:
        """Mark the last edit as undone, or the one last undone as done. Return its number."""
        edit: int | None = self._database.value(
            f"SELECT {'min' if forward else 'max'}(id) FROM edits "
            f"WHERE recording = ? AND is_undone = ? AND {NOT_TRASHED}",
            *(recording, forward),
        )
        self._database.rows("UPDATE edits SET is_undone = ? WHERE id = ?", not forward, edit)
        return edit

    def versions(self, edit: int, *, is_after: bool) -> list[Draft]:
        query = "SELECT * FROM versions WHERE edit = ? AND is_after = ? ORDER BY start"
        return list(map(draft_of, self._database.rows(query, edit, is_after)))

    def save_versions(self, edit: int, drafts: Sequence[Draft], *, is_after: bool) -> None:
        query = f"REPLACE INTO versions (edit, is_after, {FIELDS}) VALUES (?{', ?' * 8})"
        for draft in drafts:
            self._database.rows(query, edit, is_after, *row_of(draft))

    def next_revision(self) -> int:
        return int(
            self._database.value(
                "INSERT INTO settings VALUES ('revision', 1) "
                "ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
            )
        )

    def save_receipt(self, recording: int, author: str, key: str) -> None:
        """Record who made the latest revision, and the key that keeps it from being made twice."""
        query = "INSERT INTO receipts SELECT ?, ?, value, ? FROM settings WHERE name = 'revision'"
        self._database.rows(query, key, author, recording)

    def has_receipt(self, key: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM receipts WHERE key = ?", key))

    def author_of(self, revision: int) -> str | None:
        query = "SELECT author FROM receipts WHERE revision = ?"
        author: str | None = self._database.value(query, revision)
        return author
