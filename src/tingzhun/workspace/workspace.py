"""A folder of recordings, their corrections, and what has been learned from them."""

import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tingzhun.audio.decoding import duration
from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.evidence import Heard
from tingzhun.core.options import Channels, Script, check_choice
from tingzhun.core.transcript import Transcript
from tingzhun.domain.guidance import Guidance, PathLike
from tingzhun.formats.documents import read_document
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.written_form import in_script
from tingzhun.recognizer import Recognizer
from tingzhun.workspace import archives
from tingzhun.workspace.background import Background
from tingzhun.workspace.database import DATABASE, Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.editor import Editor, store_topic
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.recordings import Recording, Recordings
from tingzhun.workspace.revising import cells_of
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.speakers import Speakers
from tingzhun.workspace.store import Store
from tingzhun.workspace.voices import Voices
from tingzhun.workspace.words import Words

SETTINGS = {"adapt_every": 20, "cache_megabytes": 2000}


def workspace_folder(given: PathLike | None = None) -> Path:
    return Path(
        given or os.environ.get("TINGZHUN_HOME") or user_data_path("tingzhun") / "workspace"
    )


class Workspace:
    """The models are loaded only when something has to be heard or searched."""

    def __init__(
        self,
        folder: PathLike | None = None,
        recognizer: Recognizer | Callable[[], Recognizer] = Recognizer,
        *,
        create: bool = True,
    ) -> None:
        self.folder = workspace_folder(folder).absolute()
        if not (create or (self.folder / DATABASE).is_file()):
            raise WorkspaceError(f"{self.folder}: there is no workspace here")
        self._recognizer, self._loading = recognizer, threading.Lock()
        self._lexicon = lexicon = Lexicon()
        self._database = database = Database(self.folder)
        self.recordings = Recordings(database)
        self.words = Words(database, lexicon)
        self._store = store = Store(database, self.words, lexicon)
        self._evidence = evidence = EvidenceCache(
            self.folder / "cache",
            lambda: self.setting("cache_megabytes") * 10**6,
            lambda recording: self.recordings.get(recording).audio,
            self.recognizer,
        )
        self._voices = voices = Voices(database, store, evidence, self.recognizer, lexicon)
        self._searches = searches = Searches(
            database, store, self.recordings, self.words, voices, evidence, self.recognizer
        )
        self.background = Background(
            store, searches, voices, lexicon, lambda: self.setting("adapt_every")
        )
        self.edit = Editor(database, store, searches, self.words, voices, self.background, lexicon)
        self.speakers = Speakers(
            database, store, self.recordings, voices, evidence, searches, self._recognise
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        self.close(wait=fault is None)

    def close(self, *, wait: bool = True) -> None:
        try:
            if wait:
                self.background.wait()
        finally:
            self.background.close()
            self._evidence.close()
            self._database.close()

    def recognizer(self) -> Recognizer:
        with self._loading:
            if not isinstance(self._recognizer, Recognizer):
                self._recognizer = self._recognizer()
            return self._recognizer

    def add(
        self,
        path: PathLike,
        *,
        speaker: str | None = None,
        topic: PathLike | None = None,
        channels: Channels = "mix",
        heard: Iterable[Heard] | None = None,
        **guidance: Any,
    ) -> Recording:
        """Copy a recording in and recognise it, unless it has been `heard` already.

        `guidance` is what `Guidance.load` takes, but for `terms`. Its files stay where they are.
        """
        check_choice("channels", channels, Channels)
        duration(Path(path))  # so that a bad file is refused before anything is stored
        options = {
            "channels": channels,
            **{n: _storable(n, value) for n, value in guidance.items()},
        }
        Guidance.load(**guidance)
        text = read_document(Path(topic)) if topic else None
        if speaker is not None:
            speaker = self._voices.declare(speaker, guidance.get("accent"), guidance.get("gender"))
        number = None if text is None else store_topic(self._database, text)
        recording = self.recordings.insert(Path(path), options, speaker, number, is_sample=False)
        try:
            return self._recognise(recording, heard)
        except AudioError as error:
            self.recordings.purge(
                "id = ? AND id NOT IN (SELECT recording FROM edits)", recording.id
            )
            raise AudioError(str(error).replace(str(recording.audio), str(path))) from error

    def resume(self, recording: int) -> Recording:
        """Recognise the rest of a recording whose adding was cut short."""
        found = self.recordings.get(recording)
        return found if found.is_complete else self._recognise(found)

    def utterances(self, recording: int) -> list[Draft]:
        return self._store.find("recording = ?", self.recordings.get(recording).id)

    def utterance(self, utterance: int) -> Draft:
        return self._store.get(utterance)

    def mark_played(self, draft: Draft) -> None:
        """From now on, the machine only suggests changes to it."""
        self._database.rows("UPDATE utterances SET is_delivered = 1 WHERE id = ?", draft.id)

    def export(self, recording: int, script: Script = "simplified") -> Transcript:
        """Exported text gets only suggestions afterwards, as played text does."""
        check_choice("script", script, Script)
        with self._database.writing():
            drafts = self.utterances(recording)
            self._database.rows(
                "UPDATE utterances SET is_delivered = 1 WHERE recording = ?", recording
            )
        names = self.words.by_text()
        found = (draft.as_utterance(self._lexicon, names) for draft in drafts if draft.text)
        return Transcript(tuple(in_script(utterance, script) for utterance in found))

    def guidance(self, speaker: str | None = None, base: Guidance | None = None) -> Guidance:
        """What has been learned, for recognising something without storing it."""
        return self._searches.guide(speaker, base or Guidance())

    def empty_trash(self) -> int:
        self._evidence.close()
        purged = self.recordings.purge("is_trashed")
        for recording in purged:
            self._evidence.drop(recording)
        return len(purged)

    def back_up(self, path: PathLike) -> None:
        archives.back_up(self._database, Path(path))

    @staticmethod
    def restore(path: PathLike, folder: PathLike | None = None) -> None:
        archives.restore(Path(path), workspace_folder(folder))

    def setting(self, name: str) -> int:
        stored = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return SETTINGS[name] if stored is None else int(stored)

    def configure(self, **settings: int) -> None:
        for name, value in settings.items():
            if name not in SETTINGS or value < 0:
                raise ValueError(f"the settings are {' and '.join(SETTINGS)}, from 0 up")
            self._database.rows("REPLACE INTO settings VALUES (?, ?)", name, int(value))
        self._evidence.trim()

    def _recognise(self, recording: Recording, heard: Iterable[Heard] | None = None) -> Recording:
        if heard is None:
            heard = self.recognizer().listen(
                recording.audio, channels=recording.options["channels"]
            )
        for each in heard:
            source = round(each.start, 3), round(each.end, 3)
            draft = Draft(
                0,
                recording.id,
                *source,
                (),
                (source,),
                each.speaker,
                recording.speaker,
                recording.topic,
            )
            if self._has(draft):
                continue
            self._evidence.put(recording.id, each.speaker, each.start, [each])
            draft = replace(
                draft, cells=cells_of(self._searches.prepare(draft, each)(()), self._lexicon)
            )
            with self._database.writing():
                if draft.text and not self._has(draft):  # another process may be resuming it too
                    self._store.save(draft)
        self._database.rows("UPDATE recordings SET is_complete = 1 WHERE id = ?", recording.id)
        return self.recordings.get(recording.id)

    def _has(self, draft: Draft) -> bool:
        reached = self._database.value(
            "SELECT json_extract(body, '$.end') FROM utterances WHERE recording = ? "
            "AND json_extract(body, '$.channel') IS ? ORDER BY start DESC LIMIT 1",
            *(draft.recording, draft.channel),
        )
        return reached is not None and reached > (draft.start + draft.end) / 2


def _storable(name: str, value: Any) -> Any:
    """Paths are made absolute, since the recording is searched again from any folder."""
    if name == "terms":
        raise TypeError("a recording's terms must be in a file: pass term_files")
    if name == "term_files":
        return [str(Path(each).absolute()) for each in value]
    if name in ("domain", "grammar") and value is not None:
        return str(Path(value).absolute() if Path(value).exists() else value)
    return value
