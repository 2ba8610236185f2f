"""A folder of recordings, their corrections, and what has been learned from them."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tingzhun.audio.decoding import stated_length
from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.evidence import Heard
from tingzhun.core.options import Channels, Script, check_choice, speaker_count
from tingzhun.core.options import Speakers as SpeakerCount
from tingzhun.core.transcript import Transcript, Utterance
from tingzhun.core.units import Seconds
from tingzhun.domain.guidance import Guidance, PathLike
from tingzhun.formats.documents import read_document
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.written_form import in_script
from tingzhun.recognizer import Recognizer
from tingzhun.turns.assigning import is_machines_label
from tingzhun.workspace import archives
from tingzhun.workspace.background import Background
from tingzhun.workspace.database import DATABASE, Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.editor import Editor
from tingzhun.workspace.evidence_cache import CACHE, EvidenceCache
from tingzhun.workspace.given import Given
from tingzhun.workspace.intake import Intake
from tingzhun.workspace.playback import Playback
from tingzhun.workspace.recordings import Recording, Recordings, blocks_of
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.speakers import Speakers
from tingzhun.workspace.store import Changes, Store
from tingzhun.workspace.turns import Turns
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
        self.watchers, self.wake_watchers = database.watchers, database.wake_watchers
        self.given = given = Given(database)
        self.playback = Playback(self.folder / "playback")
        self.words = Words(database, lexicon)
        self._store = store = Store(database, self.words, lexicon)
        self._evidence = evidence = EvidenceCache(
            self.folder / CACHE,
            lambda: self.setting("cache_megabytes") * 10**6,
            self.recordings.get,
            store.overlapping,
            self.recognizer,
        )
        self._voices = voices = Voices(database, store, evidence, self.recognizer, lexicon)
        self._searches = searches = Searches(
            store, given, self.words, voices, evidence, self.recognizer
        )
        self.background = Background(
            store, searches, voices, lexicon, lambda: self.setting("adapt_every")
        )
        self.turns = Turns(database, store, evidence, self.recognizer, lexicon)
        self.intake = Intake(
            database,
            store,
            self.recordings,
            evidence,
            searches,
            self.turns,
            self.background,
            self.recognizer,
            lexicon,
        )
        self.edit = Editor(
            database, store, searches, self.words, voices, self.background, given, lexicon
        )
        self.speakers = Speakers(
            database, store, self.recordings, voices, evidence, searches, self.intake.recognise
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
            self.playback.close()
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
        speakers: SpeakerCount = None,
        heard: Iterable[Heard] | None = None,
        **guidance: Any,
    ) -> Recording:
        """Copy a recording in and recognise it, unless it has been `heard` already.

        `guidance` is what `Guidance.load` takes, but for `terms`. Its files stay where they are.
        """
        check_choice("channels", channels, Channels)
        if speakers is not None:
            speaker_count(speakers, channels)
        stated_length(path := Path(path))  # so that a bad file is refused before anything is stored
        options = {
            "channels": channels,
            "speakers": speakers or "off",
            **{n: _storable(n, value) for n, value in guidance.items()},
        }
        Guidance.load(**guidance)
        text = read_document(Path(topic)) if topic else None
        if speaker is not None:
            speaker = self._voices.declare(speaker, guidance.get("accent"), guidance.get("gender"))
        recording = self.recordings.insert(
            path.name, blocks_of(path), options, speaker, self.given.store(text)
        )
        try:
            return self.intake.recognise(recording, heard)
        except AudioError as error:
            self.recordings.purge(
                "id = ? AND id NOT IN (SELECT recording FROM edits)", recording.id
            )
            raise AudioError(str(error).replace(str(recording.audio), str(path))) from error

    def add_timed(
        self, path: PathLike, heard: Iterable[Heard], drafts: Iterable[Draft]
    ) -> Recording:
        """Copy a recording in, with the drafts of a script that has been aligned to it."""
        recording = self.recordings.insert(
            Path(path).name, blocks_of(Path(path)), {"channels": "mix"}
        )
        self.intake.adopt(recording.id, heard, drafts)
        return self.recordings.get(recording.id)

    def resume(self, recording: int) -> Recording:
        """Recognise the rest of a recording whose adding was cut short."""
        found = self.recordings.get(recording)
        return found if found.is_complete else self.intake.recognise(found)

    def utterances(self, recording: int) -> list[Draft]:
        return self._store.find("recording = ?", self.recordings.get(recording).id)

    def utterance(self, utterance: int) -> Draft:
        return self._store.get(utterance)

    def changes(self, recording: int, since: int | None = None, also: int = 0) -> Changes:
        return self._store.changes(self.recordings.get(recording).id, since, also)

    def stamp(self) -> int:
        return self._store.stamp()

    def between(self, recording: int, start: Seconds, end: Seconds) -> list[Utterance]:
        """The utterances that sound in that time. Unlike an export, this delivers nothing."""
        return self._written(self._store.overlapping(recording, start, end))

    def guide(self, recording: int, **settings: Any) -> tuple[str, ...]:
        """Change its `terms` or `topic` (both as text), its options, or who speaks from now on.

        What is not confirmed is searched again in the background. Gives the terms' bad lines.
        """
        before = self.recordings.get(recording)
        if "speaker" in settings:
            name = settings.pop("speaker")
            is_named = name and not is_machines_label(name)
            self.recordings.change(
                recording, speaker=self.speakers.declare(name) if is_named else None
            )
        self.given.change(before, settings)
        now, guidance = self.recordings.get(recording), self.given.of(recording, None)
        if now.options.get("speakers") != before.options.get("speakers"):
            if now.is_complete:
                self.intake.finish(recording)
        elif (now.options, now.terms, now.topic) != (before.options, before.terms, before.topic):
            self.background.refresh(self._store.find("recording = ?", recording, is_brief=True))
        return tuple(each.rpartition(".txt")[2].lstrip(",: ") for each in guidance.problems)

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
        return Transcript(tuple(in_script(each, script) for each in self._written(drafts)))

    def guidance(self, speaker: str | None = None, base: Guidance | None = None) -> Guidance:
        """What has been learned, for recognising something without storing it."""
        return self._searches.guide(speaker, base or Guidance())

    def empty_trash(self) -> int:
        self._evidence.close()
        purged = self.recordings.purge("is_trashed")
        for recording in purged:
            self._evidence.drop(recording)
            self.playback.drop(recording)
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

    def _written(self, drafts: Iterable[Draft]) -> list[Utterance]:
        names = self.words.by_text()
        return [draft.as_utterance(self._lexicon, names) for draft in drafts if draft.text]


def _storable(name: str, value: Any) -> Any:
    """Paths are made absolute, since the recording is searched again from any folder."""
    if name == "terms":
        raise TypeError("a recording's terms must be in a file: pass term_files")
    if name == "term_files":
        return [str(Path(each).absolute()) for each in value]
    if name in ("domain", "grammar") and value is not None:
        return str(Path(value).absolute() if Path(value).exists() else value)
    return value
