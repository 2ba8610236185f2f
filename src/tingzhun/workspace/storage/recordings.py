"""The table of recordings, with their audio files, their texts and the trash."""

import hashlib
import json
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tingzhun.audio.containers import stated_length
from tingzhun.core.errors import (
    AudioError,
    NotFoundError,
    OutputError,
    StorageError,
    TingzhunError,
    WorkspaceError,
)
from tingzhun.core.messages import Message, dump_message, load_message, renamed
from tingzhun.core.options import Numbers
from tingzhun.core.units import Seconds
from tingzhun.formats.files import writing_whole
from tingzhun.runtime.cache import checksum
from tingzhun.runtime.scratch import scratch, sync_names
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.folder import AUDIO

MAX_NAME_LENGTH = 255

_STORED_NAME = re.compile(r"[0-9a-f]{32}(\.\w+)?")
_TOPIC_USERS = ("recordings", "utterances", "outlines")


@dataclass(frozen=True)
class Recording:
    id: int
    name: str
    audio: Path
    options: dict[str, Any]  # how it is listened to, and arguments of `Guidance.load`
    speaker: str | None
    topic: int | None
    added: str  # UTC
    is_complete: bool  # recognised to its end
    utterances: int
    confirmed: int
    length: Seconds | None  # as its file states it
    reached: Seconds  # the start of its last utterance
    terms: int | None  # the number of a term list's text
    note: str | None  # what was damaged, or why recognition stopped

    @property
    def is_live(self) -> bool:
        return bool(self.options.get("is_live"))

    @property
    def track(self) -> int | None:
        """Its audio track, if one was given or chosen."""
        return self.options.get("track")

    @property
    def end(self) -> Seconds:
        """The time that no cue may pass. It is not known until the recording is complete."""
        return self.length if self.length and self.is_complete else math.inf


class RecordingTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / AUDIO

    def all(self, *, trashed: bool = False, containing: str = "") -> list[Recording]:
        """List the recordings. `containing` is looked for in names and in transcripts."""
        said = "SELECT 1 FROM utterances WHERE recording = recordings.id AND instr(lower(text), ?2)"
        fits = f"(?2 = '' OR instr(lower(name), ?2) OR EXISTS ({said}))"
        return self._select(
            f"is_trashed = ?1 AND NOT is_sample AND {fits}", trashed, containing.lower()
        )

    def get(self, recording: int) -> Recording:
        found = self._select("id = ? AND NOT is_trashed", recording)
        if not found:
            raise NotFoundError(Message("no_recording", recording=recording))
        return found[0]

    def delete(self, recording: int) -> None:
        """Move it to the trash."""
        self._move(recording, to_trash=True)

    def restore(self, recording: int) -> None:
        self._move(recording, to_trash=False)

    def insert(
        self,
        name: str,
        blocks: Iterable[bytes],
        options: dict[str, Any],
        speaker: str | None = None,
        topic: int | None = None,
        *,
        is_sample: bool = False,
    ) -> Recording:
        """Add a recording. Its audio is on the disk, and has opened, before any row names it."""
        audio = f"{uuid.uuid4().hex}{_safe_suffix(name)}"
        name, sha256 = _tidy(name), hashlib.sha256()
        with scratch(self._folder) as folder:
            copy = folder / audio
            try:
                with writing_whole(copy, is_private=True) as file:
                    for block in blocks:
                        file.write(block)
                        sha256.update(block)
                is_whole_file = not (is_sample or options.get("is_live"))
                length = stated_length(copy, options.get("track")) if is_whole_file else None
            except TingzhunError as error:
                place = self._folder if isinstance(error, OutputError) else name
                raise type(error)(renamed(error, copy, place)) from error
            with self._database.transaction():  # or `purge_trash` could take it for a stray
                number = self._database.insert(
                    "INSERT INTO recordings (name, audio, digest, options, speaker, topic, "
                    "is_sample, length) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    *(name, audio, sha256.hexdigest(), json.dumps(options), speaker, topic),
                    *(is_sample, length),
                )
                copy.replace(self._folder / audio)
                sync_names(self._folder)
        return self.get(number)

    def rename(self, recording: int, name: str) -> None:
        self.change(self.get(recording).id, name=_tidy(name))

    def set_option(self, recording: int, name: str, value: object) -> None:
        with self._database.transaction():
            self.change(recording, options=json.dumps(self.get(recording).options | {name: value}))

    def set_note(self, recording: int, note: str | None) -> None:
        """Store a message by its code, so that it can be shown in either language."""
        self.change(
            recording, note=json.dumps(dump_message(note)) if isinstance(note, Message) else note
        )

    def change(self, recording: int, **columns: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        with self._database.transaction():
            query = f"UPDATE recordings SET {changes} WHERE id = ?"
            self._database.rows(query, *columns.values(), recording)

    def find_sample(self, speaker: str, sha256: str) -> Recording | None:
        """Return the recording with that content that is kept to learn the speaker from."""
        found = self._select("is_sample AND speaker = ? AND digest = ?", speaker, sha256)
        return next(iter(found), None)

    def name(self, recording: int) -> str | None:
        """Return the name of a recording that the user sees, and None for a sample or the trash."""
        query = "SELECT name FROM recordings WHERE id = ? AND NOT is_trashed AND NOT is_sample"
        name: str | None = self._database.value(query, recording)
        return name

    def settings_row(self, recording: int) -> tuple[str, int | None] | None:
        """Return its options as JSON and the number of its terms, quicker than `get` would."""
        query = "SELECT options, terms FROM recordings WHERE id = ?"
        return next(map(tuple, self._database.rows(query, recording)), None)

    def numbers(self, recording: int) -> Numbers:
        """Return the form in which the machine writes its numbers."""
        row = self.settings_row(recording)
        numbers: Numbers = json.loads(row[0]).get("numbers", "digits") if row else "digits"
        return numbers

    def settings_revision(self, recording: int) -> int:
        query = "SELECT settings_revision FROM recordings WHERE id = ?"
        return int(self._database.value(query, recording))

    def text(self, number: int | None) -> str:
        """Return the stored text of a topic or a term list."""
        return self._database.value("SELECT text FROM topics WHERE id = ?", number) or ""

    def store_text(self, text: str | None) -> int | None:
        """Store the text of a topic or a term list once, and return its number."""
        if text is None:
            return None
        known = self._database.value("SELECT id FROM topics WHERE text = ?", text)
        query = "INSERT INTO topics (text) VALUES (?)"
        return int(known or self._database.insert(query, text))

    def is_in_use(self, recording: int) -> bool:
        """Return whether it exists, as a sample too, and is not in the trash."""
        query = "SELECT 1 FROM recordings WHERE id = ? AND NOT is_trashed"
        return bool(self._database.value(query, recording))

    def purge(self, recording: int) -> None:
        self._purge("id = ?", recording)

    def purge_if_unedited(self, recording: int) -> None:
        self._purge("id = ? AND id NOT IN (SELECT recording FROM edits)", recording)

    def purge_trash(self) -> list[int]:
        """Remove the trash for good, and any audio that a crash has left without a row."""
        with self._database.transaction():
            named = {audio for (audio,) in self._database.rows("SELECT audio FROM recordings")}
            for path in self._folder.glob("*"):
                if _STORED_NAME.fullmatch(path.name) and path.name not in named:
                    remove_audio(path)
        return self._purge("is_trashed")

    def purge_samples_of(self, speaker: str) -> list[int]:
        return self._purge("is_sample AND speaker = ?", speaker)

    def _purge(self, condition: str, *values: object) -> list[int]:
        """Remove them for good. A row goes only after its file, so that no audio stays unseen."""
        database, purged, fault = self._database, [], None
        with database.deleting():
            query = f"SELECT id, audio FROM recordings WHERE {condition}"
            for number, audio in database.rows(query, *values):
                try:
                    remove_audio(self._path(audio))
                    purged.append(number)
                except StorageError as error:
                    fault = error
            for number in purged:
                database.write("DELETE FROM recordings WHERE id = ?", number)
            users = (f"SELECT topic FROM {table} WHERE topic" for table in _TOPIC_USERS)
            used = " UNION ".join([*users, "SELECT terms FROM recordings WHERE terms"])
            database.rows(f"DELETE FROM topics WHERE id NOT IN ({used})")
            database.rows("DELETE FROM changes WHERE recording NOT IN (SELECT id FROM recordings)")
        with suppress(StorageError):  # the index keeps deleted words until it is written anew
            if purged:
                database.write("INSERT INTO search_index (search_index) VALUES ('optimize')")
        database.scrub()
        if fault:
            raise fault
        return purged

    def _move(self, recording: int, *, to_trash: bool) -> None:
        query = "UPDATE recordings SET is_trashed = ? WHERE id = ? AND is_trashed != ?"
        with self._database.deleting():
            if not self._database.write(query, to_trash, recording, to_trash):
                if to_trash:
                    raise NotFoundError(Message("no_recording", recording=recording))
                raise NotFoundError(Message("not_in_trash", recording=recording))

    def _select(self, condition: str, *values: object) -> list[Recording]:
        own = "FROM utterances WHERE recording = recordings.id"
        rows = self._database.rows(
            f"SELECT id, name, audio, options, speaker, topic, added, is_complete, "
            f"(SELECT count(*) {own}), (SELECT count(*) {own} AND is_confirmed), length, "
            f"(SELECT coalesce(max(start), 0) {own}), terms, note "
            f"FROM recordings WHERE {condition} ORDER BY id",
            *values,
        )
        return [
            Recording(number, name, self._path(audio), json.loads(options), *rest)
            for number, name, audio, options, *rest in map(_with_note, rows)
        ]

    def _path(self, audio: str) -> Path:
        """Return a path within the audio folder, whatever someone else's workspace names."""
        return self._folder / re.sub(r"[^\w.]", "", audio)


def _with_note(row: Sequence[Any]) -> Sequence[Any]:
    *rest, note = row
    is_coded = note and note.startswith('{"code"')
    return *rest, load_message(json.loads(note)) if is_coded else note


def remove_audio(path: Path) -> None:
    """Delete a file of audio. Windows refuses while any program has it open, which is an error."""
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(Message("audio_stays", place=path, cause=error.strerror)) from error


def _safe_suffix(name: str) -> str:
    """Return a user's file name's suffix if it is plain, and otherwise ""."""
    suffix = re.search(r"\.\w{1,8}$", name.lower(), re.ASCII)
    return suffix[0] if suffix else ""


def blocks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block


def _tidy(name: str) -> str:
    name = " ".join(os.fsencode(name).decode(errors="replace").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise WorkspaceError(Message("bad_recording_name", maximum=MAX_NAME_LENGTH))
    return name


def digest(path: Path) -> str:
    try:
        return checksum(path)
    except OSError as error:
        raise AudioError(Message("cause", place=path, cause=error.strerror)) from error
