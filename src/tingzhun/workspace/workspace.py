"""A folder of recordings, their corrections, and what has been learned from them."""

import os
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tingzhun.audio.containers import recorded_on, stated_length
from tingzhun.core.errors import (
    AudioError,
    DamagedAudioWarning,
    OtherTracksWarning,
    StorageError,
    WorkspaceError,
)
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message, renamed
from tingzhun.core.options import (
    MAX_HITS,
    Channels,
    ChineseScript,
    Numbers,
    SpeakerCount,
    check_choice,
    check_speaker_count,
)
from tingzhun.core.transcript import Transcript, Utterance
from tingzhun.core.units import Seconds
from tingzhun.diarization.turns import is_machines_label
from tingzhun.domain.guidance import Guidance, PathLike
from tingzhun.domain.index_cache import forget_stale_indexes
from tingzhun.formats.documents import read_document
from tingzhun.recognizer import Recognizer
from tingzhun.workspace import archives
from tingzhun.workspace.background import Background
from tingzhun.workspace.diarizer import Diarizer
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editor import Editor
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.finding import Hit, find
from tingzhun.workspace.history import History
from tingzhun.workspace.ingest import Ingest
from tingzhun.workspace.models import Models
from tingzhun.workspace.playback import Playback
from tingzhun.workspace.recording_settings import RecordingSettings
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.speakers import Speakers
from tingzhun.workspace.storage.folder import DATABASE, PLAYBACK, remove_leftovers
from tingzhun.workspace.storage.recordings import Recording, blocks_of
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.storage.utterances import Changes
from tingzhun.workspace.teaching import Teacher
from tingzhun.workspace.voices import Voices
from tingzhun.workspace.words import Words


def workspace_folder(given: PathLike | None = None) -> Path:
    return Path(
        given or os.environ.get("TINGZHUN_HOME") or user_data_path("tingzhun") / "workspace"
    )


class Workspace:
    """Opens or creates one. The models are loaded only when they are first needed."""

    def __init__(
        self,
        folder: PathLike | None = None,
        recognizer: Recognizer | Callable[[], Recognizer] = Recognizer,
        *,
        create: bool = True,
    ) -> None:
        self.folder = workspace_folder(folder).absolute()
        if not (create or (self.folder / DATABASE).is_file()):
            raise WorkspaceError(Message("no_workspace", place=self.folder))
        # Each part is given only parts that stand above it.
        self.models = models = Models(recognizer)
        self.storage = storage = Storage(self.folder, models.lexicon)
        self.recordings = storage.recordings
        self.playback = Playback(self.folder / PLAYBACK)
        self.words = Words(storage, models.lexicon)
        self._settings = RecordingSettings(storage)
        self._evidence = evidence = EvidenceCache(storage, models)
        history = History(storage, Teacher(storage, models))
        self._voices = voices = Voices(storage, models, evidence)
        self.diarizer = Diarizer(storage, models, evidence)
        redecoder = Redecoder(storage, models, evidence, self._settings, self.words, voices)
        self._redecoder = redecoder
        self.background = background = Background(storage, models.lexicon, voices, redecoder)
        self.ingest = Ingest(
            storage, models, evidence, redecoder, self.diarizer, background, self.playback
        )
        self.edit = Editor(storage, models.lexicon, history, redecoder, background)
        self.speakers = Speakers(
            storage, evidence, voices, history, redecoder, self.ingest, background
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
            self.storage.close()

    def add(
        self,
        path: PathLike,
        *,
        speaker: str | None = None,
        topic: PathLike | None = None,
        channels: Channels = "mix",
        speakers: SpeakerCount = None,
        track: int | None = None,
        numbers: Numbers = "digits",
        heard: Iterable[TimedEvidence] | None = None,
        **guidance: Any,
    ) -> Recording:
        """Copy a recording in and recognise it, unless it has been `heard` already.

        `guidance` is what `Guidance.load` takes, but for `terms`. Its files stay where they are.
        """
        check_choice("channels", channels, Channels)
        check_choice("numbers", numbers, Numbers)
        if speakers is not None:
            check_speaker_count(speakers, channels)
        stated_length(path := Path(path), track)  # a bad file is refused before anything is stored
        options = {
            "channels": channels,
            "speakers": speakers or "off",
            "track": track,
            "numbers": numbers,
            "day": recorded_on(path).isoformat(),
            **{n: _storable(n, value) for n, value in guidance.items()},
        }
        Guidance.load(**guidance)
        text = read_document(Path(topic)) if topic else None
        if speaker is not None:
            speaker = self.speakers.declare(speaker, guidance.get("accent"), guidance.get("gender"))
        recording = self.recordings.insert(
            path.name, blocks_of(path), options, speaker, self.recordings.store_text(text)
        )

        def note_damage(damage: str) -> None:
            self.recordings.set_note(recording.id, damage)
            warnings.warn(Message("cause", place=path, cause=damage), DamagedAudioWarning, 3)

        try:
            if notice := self.ingest.settle_track(recording).note:
                warnings.warn(Message("cause", place=path, cause=notice), OtherTracksWarning, 2)
            return self.ingest.recognise(self.recordings.get(recording.id), heard, note_damage)
        except AudioError as error:
            self.recordings.purge_if_unedited(recording.id)
            raise AudioError(renamed(error, recording.audio, path)) from error

    def add_timed(
        self,
        path: PathLike,
        heard: Iterable[TimedEvidence],
        drafts: Iterable[Draft],
        track: int | None = None,
    ) -> Recording:
        """Copy a recording in, with the drafts of a script that has been aligned to it."""
        recording = self.recordings.insert(
            Path(path).name, blocks_of(Path(path)), {"channels": "mix", "track": track}
        )
        self.ingest.adopt(recording.id, heard, drafts)
        return self.recordings.get(recording.id)

    def resume(self, recording: int) -> Recording:
        """Recognise the rest of a recording whose adding was cut short."""
        found = self.recordings.get(recording)
        return found if found.is_complete else self.ingest.recognise(found)

    def utterances(self, recording: int) -> list[Draft]:
        return self.storage.utterances.of_recording(self.recordings.get(recording).id)

    def utterance(self, utterance: int) -> Draft:
        return self.storage.utterances.get(utterance)

    def changes(self, recording: int, since: int | None = None, also: int = 0) -> Changes:
        return self.storage.utterances.changes(self.recordings.get(recording).id, since, also)

    def stamp(self) -> int:
        return self.storage.utterances.stamp()

    def between(
        self, recording: int, start: Seconds, end: Seconds, script: ChineseScript
    ) -> list[Utterance]:
        """Return the utterances in that time. Unlike an export, this delivers nothing."""
        drafts = self.storage.utterances.overlapping(recording, start, end, is_brief=True)
        return self._written(drafts, script)

    def change_settings(self, recording: int, **settings: Any) -> tuple[str, ...]:
        """Change its `terms` or `topic` (both as text), its options, or who speaks from now on.

        What is not confirmed is searched again in the background. Gives the terms' bad lines.
        """
        before = self.recordings.get(recording)
        if settings.get("speakers", "off") not in ("off", None):
            self.models.recognizer().acoustic_model.check_tells_speakers()
        if "speaker" in settings:
            name = settings.pop("speaker")
            is_named = name and not is_machines_label(name)
            with self.storage.transaction():
                name = self.storage.speakers.declare(name, stays=False) if is_named else None
                self.recordings.change(recording, speaker=name)
        if settings:
            self._settings.change(before, settings)
        now, guidance = self.recordings.get(recording), self._settings.guidance(recording, None)
        if now.is_complete and "speakers" in settings:
            self.ingest.finish(recording, anew=True)
        # Even for unchanged settings, whose search may have been cut short.
        if settings.keys() - {"speakers"}:
            self.background.refresh(self.storage.utterances.of_recording(recording, is_brief=True))
        return guidance.problems

    def search(self, words: str, *, limit: int = MAX_HITS, by_sound: bool = True) -> list[Hit]:
        """Find the lines that have all the words, and after them those that may have by sound."""
        return find(self.storage, words, limit, by_sound=by_sound)

    def mark_played(self, draft: Draft) -> None:
        """Mark it as delivered, after which the machine only suggests changes to it."""
        self.storage.utterances.mark_delivered(draft.id)

    def export(self, recording: int, script: ChineseScript = "simplified") -> Transcript:
        """Return the transcript, and mark all of it as delivered."""
        check_choice("script", script, ChineseScript)
        # Marked first, so that the machine changes nothing after it has been read.
        with suppress(StorageError):  # with a full disk, the text matters more
            self.storage.utterances.mark_all_delivered(self.recordings.get(recording).id)
        drafts = self.utterances(recording)
        return Transcript(tuple(self._written(drafts, script)))

    def guidance(self, speaker: str | None = None, base: Guidance | None = None) -> Guidance:
        """Return what has been learned, for recognising something without storing it."""
        learned = self._redecoder.with_learned(base or Guidance(), speaker)
        examples = speaker and self._voices.examples(self.storage.speakers.get(speaker).name)
        return replace(learned, examples=examples or None)

    def empty_trash(self) -> int:
        """Remove the trash for good, with all that was made from it and all that a crash left."""
        for recording in {*self._evidence.recordings(), *self.playback.recordings()}:
            if not self.recordings.is_in_use(recording):
                self._evidence.drop(recording)
                self.playback.drop(recording)
        self._evidence.close()
        remove_leftovers(self.folder)
        forget_stale_indexes()
        return len(self.recordings.purge_trash())

    def back_up(self, path: PathLike) -> None:
        archives.back_up(self.storage, Path(path))

    @staticmethod
    def restore(path: PathLike, folder: PathLike | None = None) -> None:
        archives.restore(Path(path), workspace_folder(folder))

    def setting(self, name: str) -> int:
        return self.storage.setting(name)

    def configure(self, **settings: int) -> None:
        for name, value in settings.items():
            self.storage.change_setting(name, value)
        self._evidence.trim()

    def _written(self, drafts: Iterable[Draft], script: ChineseScript) -> list[Utterance]:
        names = self.storage.words.by_text()
        return [
            each.as_utterance(self.models.lexicon, names, script) for each in drafts if each.text
        ]


def _storable(name: str, value: Any) -> Any:
    """Make an option's paths absolute, since the recording is searched again from any folder."""
    if name == "terms":
        raise TypeError("a recording's terms must be in a file: pass term_files")
    if name == "term_files":
        return [str(Path(each).absolute()) for each in value]
    if name in ("domain", "grammar") and value is not None:
        return str(Path(value).absolute() if Path(value).exists() else value)
    return value
