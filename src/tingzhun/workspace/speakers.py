"""Speakers as a user deals with them: taught from a manifest, exported, imported, forgotten."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.messages import Message, renamed
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.language.accents import suggest_accent
from tingzhun.language.pinyin import read
from tingzhun.learning.adaptation import Adaptation
from tingzhun.workspace import archives
from tingzhun.workspace.background import Background
from tingzhun.workspace.editing.drafts import MAX_TEXT_LENGTH, Draft
from tingzhun.workspace.editing.merging import spaced
from tingzhun.workspace.editing.retyping import has_token, retyped_whole
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.history import History
from tingzhun.workspace.ingest import Ingest
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.storage.folder import writing_out
from tingzhun.workspace.storage.recordings import blocks_of, digest
from tingzhun.workspace.storage.speakers import Speaker
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.voices import Voices

_MAX_CONSULTED = 100  # of the latest confirmed utterances, for an accent

logger = logging.getLogger(__name__)


class Speakers:
    def __init__(
        self,
        storage: Storage,
        evidence: EvidenceCache,
        voices: Voices,
        history: History,
        redecoder: Redecoder,
        ingest: Ingest,
        background: Background,
    ) -> None:
        self._storage, self._evidence, self._voices = storage, evidence, voices
        self._history, self._redecoder, self._ingest = history, redecoder, ingest
        self._background = background

    def all(self) -> list[Speaker]:
        return self._storage.speakers.all()

    def declare(
        self,
        name: str,
        accent: str | None = None,
        gender: str | None = None,
        *,
        recording: int | None = None,
    ) -> str:
        """Make or update a speaker, and return the stored name. An empty trait clears it.

        Their unconfirmed utterances in a `recording` are searched again, in the background.
        """
        name = self._storage.speakers.declare(name, accent, gender)
        if recording is not None:
            self._background.refresh(self._storage.utterances.labelled(recording, name))
        return name

    def suggested_accent(self, name: str) -> str | None:
        """Return an accent that would have spared the operator many of their corrections."""
        speaker = self._storage.speakers.get(name)
        slips = []
        for draft in self._storage.utterances.latest_confirmed_of(speaker.name, _MAX_CONSULTED):
            cells = [c for c in draft.cells if len(c.column.best) == len(c.machines_text) == 1]
            texts = [c.machines_text for c in cells], [c.column.best for c in cells]
            if texts[0] != texts[1]:
                pairs = zip(*(read("".join(text)) for text in texts), strict=True)
                slips += [(a.base, b.base) for a, b in pairs if a and b and a.base != b.base]
        return suggest_accent(slips, speaker.accent)

    def learn(self, name: str, entries: Iterable[Entry] = ()) -> Adaptation:
        """Adapt to the speaker's confirmed utterances, after storing the `entries` as more."""
        for entry in entries:
            name = self._storage.speakers.declare(name, entry.accent or None, entry.gender or None)
            try:
                self._add_sample(name, entry)
            except AudioError as error:
                logger.warning(Message("left_out", cause=error))
        return self._voices.adapt(name)

    def export(self, name: str, path: str | os.PathLike[str]) -> int:
        """Write a speaker's confirmed utterances to a zip, and return their number."""
        drafts = self._storage.utterances.confirmed_of(self._storage.speakers.get(name).name)
        with writing_out(self._storage.folder, Path(path)) as file:
            if not (count := self.write_clips(file, drafts)):
                raise WorkspaceError(Message("nothing_to_export", name=name))
        return count

    def write_clips(self, file: IO[bytes], drafts: Iterable[Draft]) -> int:
        """Write a zip of the drafts' audio and a manifest, and return their number."""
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
        """Rename a speaker everywhere. If there is one called `to` already, the two become one."""
        self._storage.speakers.rename(name, to)

    def import_from(self, path: str | os.PathLike[str], name: str | None = None) -> Adaptation:
        with archives.unpacked(Path(path), archives.MANIFEST, self._storage.folder) as folder:
            entries = read_manifest(folder / archives.MANIFEST)
            if not all(entry.path.resolve().is_relative_to(folder.resolve()) for entry in entries):
                raise WorkspaceError(Message("path_outside_archive", place=path))
            return self.learn(name or entries[0].speaker, entries)

    def forget(self, name: str) -> None:
        """Remove a speaker for good, with their voice, their samples and the words from those.

        Recordings that they speak in stay, without their name.
        """
        storage, name = self._storage, self._storage.speakers.get(name).name
        self._evidence.close()
        storage.words.delete_from_samples_of(name)
        for recording in storage.recordings.purge_samples_of(name):
            self._evidence.drop(recording)
        storage.speakers.delete(name)

    def _add_sample(self, name: str, entry: Entry) -> None:
        text = " ".join(entry.text.split())
        if not has_token(text) or len(text) > MAX_TEXT_LENGTH:
            raise AudioError(Message("bad_sample_text", place=entry.path, maximum=MAX_TEXT_LENGTH))
        recordings, path = self._storage.recordings, entry.path
        recording = recordings.find_sample(name, digest(path)) or recordings.insert(
            path.name, blocks_of(path), {"channels": "mix"}, name, is_sample=True
        )
        try:
            if not (
                recording if recording.is_complete else self._ingest.recognise(recording)
            ).utterances:
                raise AudioError(Message("no_speech", place=entry.path))
        except AudioError as error:
            recordings.purge(recording.id)
            raise AudioError(renamed(error, recording.audio, entry.path)) from error
        drafts = self._storage.utterances.of_recording(recording.id)
        whole = replace(
            drafts[0],
            end=drafts[-1].end,
            cells=spaced([cell for draft in drafts for cell in draft.cells]),
            sources=tuple(source for draft in drafts for source in draft.sources),
            is_confirmed=True,
        )
        cells = retyped_whole(whole, text, partial(self._redecoder.align, whole))
        with self._storage.transaction():
            revision = self._storage.edits.next_revision()
            self._history.replace(drafts, [replace(whole, cells=cells)], "", revision)
