"""Recordings: their audio, how they are to be searched, and the trash."""

import hashlib
import json
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tingzhun.core.errors import AudioError, NotFoundError, WorkspaceError
from tingzhun.formats.output_folder import writing_whole
from tingzhun.workspace.database import Database

AUDIO = "audio"

_TOPIC_USERS = ("recordings", "utterances", "versions")


@dataclass(frozen=True)
class Recording:
    id: int
    name: str
    audio: Path
    options: dict[str, Any]  # `channels`, and arguments of `Guidance.load`
    speaker: str | None
    topic: int | None
    added: str  # UTC
    is_complete: bool  # recognised to its end
    utterances: int
    confirmed: int


class Recordings:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / AUDIO

    def all(self, *, trashed: bool = False) -> list[Recording]:
        return self._find("is_trashed = ? AND NOT is_sample", trashed)

    def get(self, recording: int) -> Recording:
        found = self._find("id = ? AND NOT is_trashed", recording)
        if not found:
            raise NotFoundError(f"there is no recording {recording}")
        return found[0]

    def delete(self, recording: int) -> None:
        """Into the trash."""
        self._move(recording, to_trash=True)

    def restore(self, recording: int) -> None:
        self._move(recording, to_trash=False)

    def insert(
        self,
        source: Path,
        options: dict[str, Any],
        speaker: str | None,
        topic: int | None,
        *,
        is_sample: bool,
    ) -> Recording:
        """The audio is on the disk before any row names it."""
        suffix = source.suffix.lower() if re.fullmatch(r"\.\w{1,8}", source.suffix, re.A) else ""
        copy = self._folder / f"{uuid.uuid4().hex}{suffix}"
        with source.open("rb") as original, writing_whole(copy) as file:
            while block := original.read(1 << 20):
                file.write(block)
        name = os.fsencode(source.name).decode(errors="replace")
        try:
            number = self._database.value(
                "INSERT INTO recordings (name, audio, digest, options, speaker, topic, is_sample) "
                "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(name, copy.name, digest(copy), json.dumps(options), speaker, topic, is_sample),
            )
        except WorkspaceError:
            copy.unlink()
            raise
        return self.get(number)

    def purge(self, condition: str, *values: object) -> list[int]:
        """For good. Rows go before files, so a crash never leaves a row without its audio."""
        database = self._database
        with database.writing():
            rows = database.rows(
                f"DELETE FROM recordings WHERE {condition} RETURNING id, audio", *values
            )
            users = (f"SELECT topic FROM {table} WHERE topic" for table in _TOPIC_USERS)
            database.rows(f"DELETE FROM topics WHERE id NOT IN ({' UNION '.join(users)})")
        for _, audio in rows:
            self._path(audio).unlink(missing_ok=True)
        database.scrub()
        return [number for number, _ in rows]

    def _move(self, recording: int, *, to_trash: bool) -> None:
        query = "UPDATE recordings SET is_trashed = ? WHERE id = ? AND is_trashed != ? RETURNING 1"
        if not self._database.rows(query, to_trash, recording, to_trash):
            place = "" if to_trash else " in the trash"
            raise NotFoundError(f"there is no recording {recording}{place}")

    def _find(self, condition: str, *values: object) -> list[Recording]:
        own = "SELECT count(*) FROM utterances WHERE recording = recordings.id"
        rows = self._database.rows(
            f"SELECT id, name, audio, options, speaker, topic, added, is_complete, ({own}), "
            f"({own} AND is_confirmed) FROM recordings WHERE {condition} ORDER BY id",
            *values,
        )
        return [
            Recording(number, name, self._path(audio), json.loads(options), *rest)
            for number, name, audio, options, *rest in rows
        ]

    def _path(self, audio: str) -> Path:
        """A workspace may come from someone else, and must name no file outside itself."""
        return self._folder / re.sub(r"[^\w.]", "", audio)


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}") from error
