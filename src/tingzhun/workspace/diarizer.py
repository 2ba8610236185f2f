"""The machine's guess of who spoke in a stored recording."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.transcript import Word
from tingzhun.core.units import Floats
from tingzhun.diarization.clustering import Speech
from tingzhun.diarization.turns import (
    Turn,
    find_turns,
    is_machines_label,
    label_of,
    name_voices,
    speech_of,
    voices_of,
)
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models
from tingzhun.workspace.storage.tables import Storage

_MAX_EMBEDDINGS = 300  # of a speaker's latest utterances
_RENEWED_EMBEDDINGS = 12


class Diarizer:
    def __init__(self, storage: Storage, models: Models, evidence: EvidenceCache) -> None:
        self._storage, self._models, self._evidence = storage, models, evidence

    def remember(self, draft: Draft, embedding: Floats) -> None:
        """Store an utterance's speaker embedding, for when the operator names its speaker."""
        self._storage.speakers.save_embedding(draft.id, self._fingerprint(), embedding)

    def label(self, recording: int, count: int | None, *, anew: bool = False) -> set[str]:
        """Label its utterances, and return the names of the voices that were known.

        With `anew`, a voice first gets the name that the operator has given to most of it.
        """
        self._models.recognizer().acoustic_model.check_tells_speakers()
        spoken = [
            (draft, draft.as_utterance(self._models.lexicon).words, heard)
            for draft in self._storage.utterances.of_recording(recording, is_brief=True)
            if draft.text and (heard := self._evidence.of(draft))
        ]
        found = find_turns([speech_of(words, heard) for _, words, heard in spoken], count)
        votes: Counter[tuple[int, str]] = Counter()
        for (draft, _, _), turns in zip(spoken, found, strict=True):
            for turn in turns if anew and draft.speaker else ():
                votes[turn.voice, draft.speaker or ""] += len(turn.words)
        labels = self._labels(found, [pair for pair, _ in votes.most_common()])
        for (draft, words, _), turns in zip(spoken, found, strict=True):
            self._apply(draft, words, turns, labels, anew=anew)
        return {label for label in labels if label and not is_machines_label(label)}

    def sketch(self, recording: int, count: int | None) -> None:
        """Label whole utterances by their stored embeddings, which is quick enough to do live."""
        stored = self._storage.speakers.embeddings_in(recording, self._fingerprint())
        speech = [Speech(own[None], np.array([length]), np.zeros(1)) for _, length, own in stored]
        labels = self._labels(found := find_turns(speech, count))
        with self._storage.transaction():
            if self._storage.recordings.get(recording).is_complete:
                return  # `label` has done better meanwhile
            for (utterance, _, _), [turn] in zip(stored, found, strict=True):
                self._storage.utterances.set_guess(utterance, labels[turn.voice])

    def _labels(
        self, found: Sequence[Sequence[Turn]], named: Sequence[tuple[int, str]] = ()
    ) -> list[str | None]:
        """Return each voice's label. A name goes to one voice, the first that it is paired with."""
        voices = voices_of(found)
        names = name_voices(voices, self._known(), named)
        # A lone voice needs no number, which would only stand before every subtitle.
        return [
            names.get(n) or (label_of(n) if len(voices) > 1 else None) for n in range(len(voices))
        ]

    def _apply(
        self,
        seen: Draft,
        words: Sequence[Word],
        turns: list[Turn],
        labels: list[str | None],
        *,
        anew: bool,
    ) -> None:
        """Split a draft into its turns. One that was edited goes to its main voice."""
        main = max(turns, key=lambda turn: len(turn.words))
        with self._storage.transaction():
            if draft := self._storage.utterances.find(seen.id):
                is_same = (draft.text, len(draft.cells)) == (seen.text, len(seen.cells))
                may_split = is_same and not (draft.is_confirmed if anew else draft.revision)
                for turn in reversed(turns if may_split else [main]):
                    part = draft
                    if may_split and turn.words.start:
                        draft, part = draft.halves(words[turn.words.start].columns[0])
                    if part.id == 0 or len(turns) > 1 or part.guess != labels[turn.voice]:
                        part = self._storage.utterances.save(
                            replace(part, guess=labels[turn.voice])
                        )
                    self.remember(part, turn.embeddings)

    def _known(self) -> dict[str, Floats]:
        """Return the sum of each named speaker's embeddings."""
        return {
            name: np.sum(embeddings, axis=0)
            for name in (speaker.name for speaker in self._storage.speakers.all())
            if (embeddings := self._embeddings_of(name) or self._listen_again(name))
        }

    def _embeddings_of(self, name: str) -> list[Floats]:
        return self._storage.speakers.embeddings(name, self._fingerprint(), _MAX_EMBEDDINGS)

    def _listen_again(self, name: str) -> list[Floats]:
        """Compute embeddings for a speaker whose stored ones all came from another model."""
        for draft in self._storage.utterances.latest_of(name, _RENEWED_EMBEDDINGS):
            with contextlib.suppress(AudioError, WorkspaceError):  # its audio may be gone
                if heard := self._evidence.of(draft):
                    words = draft.as_utterance(self._models.lexicon).words
                    self.remember(draft, speech_of(words, heard).embeddings.sum(axis=0))
        return self._embeddings_of(name)

    def _fingerprint(self) -> str:
        return self._models.recognizer().acoustic_model.speaker_fingerprint
