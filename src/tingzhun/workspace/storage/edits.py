"""The tables of edits: what each did, who made it, and the keys of those that were made."""

import json
from typing import NamedTuple

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.workspace.editing.patches import Patch
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.draft_rows import (
    FIELDS,
    compact_json,
    draft_of,
    dump_hunks,
    load_hunks,
    row_of,
)
from tingzhun.workspace.storage.utterances import NOT_TRASHED

_OWN = "recording = ?1 AND (?2 IS NULL OR author IS NULL OR author = ?2)"


class StoredEdit(NamedTuple):
    id: int
    key: str | None
    revision: int  # that it first made


class EditTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(
        self, recording: int, operation: str, author: str, key: str | None, revision: int
    ) -> int:
        """Add an edit and return its number. What its author has undone can't be redone then."""
        self._database.rows(f"DELETE FROM edits WHERE {_OWN} AND is_undone", recording, author)
        return self._database.insert(
            "INSERT INTO edits (recording, operation, author, key, revision) "
            "VALUES (?, ?, ?, ?, ?)",
            *(recording, operation, author, key, revision),
        )

    def next_step(self, recording: int, author: str | None, *, forward: bool) -> StoredEdit | None:
        """Return the author's last edit, or the one last undone. With no author, anyone's."""
        rows = self._database.rows(
            f"SELECT id, key, revision FROM edits WHERE {_OWN} AND is_undone = ?3 "
            f"AND {NOT_TRASHED} ORDER BY id {'' if forward else 'DESC'} LIMIT 1",
            *(recording, author, forward),
        )
        return next((StoredEdit(*row) for row in rows), None)

    def set_undone(self, edit: int, is_undone: bool) -> None:
        self._database.rows("UPDATE edits SET is_undone = ? WHERE id = ?", is_undone, edit)

    def standing(self, revision: int) -> int | None:
        """Return the number of the edit that made a revision, unless it has been undone."""
        query = "SELECT id FROM edits WHERE revision = ? AND NOT is_undone"
        edit: int | None = self._database.value(query, revision)
        return edit

    def patches(self, edit: int) -> list[Patch]:
        database, patches = self._database, []
        query = "SELECT * FROM outlines WHERE patch = ? AND is_after = ? ORDER BY start"
        for number, hunks in database.rows(
            "SELECT id, hunks FROM patches WHERE edit = ? ORDER BY id", edit
        ):
            before, after = (
                tuple(map(draft_of, database.rows(query, number, side))) for side in (0, 1)
            )
            patches.append(Patch(before, after, load_hunks(json.loads(hunks))))
        return patches

    def add_patch(self, edit: int, patch: Patch) -> None:
        number = self._database.insert(
            "INSERT INTO patches (edit, hunks) VALUES (?, ?)",
            *(edit, compact_json(dump_hunks(patch.hunks))),
        )
        query = f"INSERT INTO outlines (patch, is_after, {FIELDS}) VALUES (?{', ?' * 9})"
        for is_after, drafts in enumerate((patch.before, patch.after)):
            for draft in drafts:
                self._database.rows(query, number, is_after, *row_of(draft))

    def next_revision(self) -> int:
        with self._database.transaction():
            self._database.write(
                "INSERT INTO settings VALUES ('revision', 1) "
                "ON CONFLICT (name) DO UPDATE SET value = value + 1"
            )
            return int(self._database.value("SELECT value FROM settings WHERE name = 'revision'"))

    def save_receipt(self, recording: int, author: str, key: str, revision: int) -> None:
        """Record the key that keeps an edit from being made twice."""
        query = "INSERT OR IGNORE INTO receipts VALUES (?, ?, ?, ?)"
        if not self._database.write(query, key, author, revision, recording):
            raise WorkspaceError(Message("edit_repeated", key=key))

    def has_receipt(self, key: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM receipts WHERE key = ?", key))
