"""Speakers as a user deals with them: taught from a manifest, exported, imported, forgotten."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.formats.output_folder import writing_whole
from tingzhun.workspace import archives
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.editor import LONGEST_TEXT
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.recordings import Recording, Recordings, blocks_of, digest
from tingzhun.workspace.retyping import has_token, retyped
from tingzhun.workspace.revising import spaced
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.store import Store
from tingzhun.workspace.voices import Speaker, Voices, tidy_name

if TYPE_CHECKING:
    from tingzhun.learning.adaptation import Adaptation

logger = logging.getLogger(__name__)


class Speakers:
    def __init__(
        self,
        database: Database,
        store: Store,
        recordings: Recordings,
        voices: Voices,
        evidence: EvidenceCache,
        searches: Searches,
        recognise: Callable[[Recording], Recording],
    ) -> None:
        self._database, self._store, self._recordings = database, store, recordings
        self._voices, self._evidence, self._searches = voices, evidence, searches
        self._recognise = recognise

    def all(self) -> list[Speaker]:
        return self._voices.speakers()

    def declare(self, name: str, accent: str | None = None, gender: str | None = None) -> str:
        """Gives the name as it is stored. An empty trait clears it."""
        return self._voices.declare(name, accent, gender)

    def learn(self, name: str, entries: Iterable[Entry] = ()) -> "Adaptation":
        """Adapt to the speaker's confirmed utterances, after storing the `entries` as more."""
        for entry in entries:
            name = self._voices.declare(name, entry.accent or None, entry.gender or None)
            try:
                self._add_sample(name, entry)
            except AudioError as error:
                logger.warning("Left out: %s", error)
        return self._voices.adapt(name)

    def export(self, name: str, path: str | os.PathLike[str]) -> int:
        """Gives the number of utterances."""
        drafts = self._store.find("speaker = ? AND is_confirmed", self._voices.speaker(name).name)
        with writing_whole(Path(path)) as file:
            if not (count := self.write_clips(file, drafts)):
                raise WorkspaceError(f"{name} has no confirmed utterances to export")
        return count

    def write_clips(self, file: IO[bytes], drafts: Iterable[Draft]) -> int:
        """A zip of their audio and a manifest. Gives the number of utterances."""
        known, spoken = {each.name: each for each in self.all()}, [d for d in drafts if d.text]
        clips = (
            (
                self._evidence.samples(each, each.start, each.end),
                each.text,
                known.get(each.speaker or ""),
            )
            for each in spoken
        )
        archives.write_clips(file, clips)
        return len(spoken)

    def rename(self, name: str, to: str) -> None:
        """If there is a speaker called `to` already, the two become one."""
        database, name, to = self._database, self._voices.speaker(name).name, tidy_name(to)
        with database.writing():
            database.rows("UPDATE utterances SET guess = ? WHERE guess = ?", to, name)
            if name == to or to not in (each.name for each in self.all()):
                database.rows("UPDATE speakers SET name = ? WHERE name = ?", to, name)
                return
            for table in ("recordings", "utterances", "versions"):
                database.rows(f"UPDATE {table} SET speaker = ? WHERE speaker = ?", to, name)
            database.rows("DELETE FROM speakers WHERE name = ?", name)

    def import_from(self, path: str | os.PathLike[str], name: str | None = None) -> "Adaptation":
        with archives.unpacked(Path(path), archives.MANIFEST, self._database.folder) as folder:
            entries = read_manifest(folder / archives.MANIFEST)
            if not all(entry.path.resolve().is_relative_to(folder.resolve()) for entry in entries):
                raise WorkspaceError(f"{path}: its manifest names a file outside it")
            return self.learn(name or entries[0].speaker, entries)

    def forget(self, name: str) -> None:
        """Their voice, their samples and the words from those go for good. Recordings that they
        speak in stay, without their name.
        """
        database, name = self._database, self._voices.speaker(name).name
        self._evidence.close()
        samples = "SELECT id FROM recordings WHERE is_sample AND speaker = ?"
        own = f"SELECT id FROM utterances WHERE recording IN ({samples})"
        database.rows(f"DELETE FROM words WHERE utterance IN ({own})", name)
        for recording in self._recordings.purge(f"id IN ({samples})", name):
            self._evidence.drop(recording)
        with database.writing():
            database.rows("UPDATE utterances SET guess = NULL WHERE guess = ?", name)
            database.rows("DELETE FROM speakers WHERE name = ?", name)
        database.scrub()

    def _add_sample(self, name: str, entry: Entry) -> None:
        text = " ".join(entry.text.split())
        if not has_token(text) or len(text) > LONGEST_TEXT:
            raise AudioError(
                f"{entry.path}: its text must have from 1 to {LONGEST_TEXT:,} characters"
            )
        same = "SELECT id FROM recordings WHERE is_sample AND speaker = ? AND digest = ?"
        known = self._database.value(same, name, digest(entry.path))
        options = {"channels": "mix"}
        recording = (
            self._recordings.get(known)
            if known
            else self._recordings.insert(
                entry.path.name, blocks_of(entry.path), options, name, is_sample=True
            )
        )
        try:
            if not (recording if recording.is_complete else self._recognise(recording)).utterances:
                raise AudioError(f"{entry.path}: no speech found")
        except AudioError as error:
            self._recordings.purge("id = ?", recording.id)
            raise AudioError(str(error).replace(str(recording.audio), str(entry.path))) from error
        drafts = self._store.find("recording = ?", recording.id)
        whole = replace(
            drafts[0],
            end=drafts[-1].end,
            cells=spaced([cell for draft in drafts for cell in draft.cells]),
            sources=tuple(source for draft in drafts for source in draft.sources),
            is_confirmed=True,
        )
        cells = retyped(whole, text, partial(self._searches.align, whole))
        self._store.edit("learn", drafts, [replace(whole, cells=cells)])
