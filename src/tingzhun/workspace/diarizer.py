"""The machine's guess of who spoke in a stored recording."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.transcript import Word
from tingzhun.core.units import Floats
from tingzhun.diarization.clustering import normalised
from tingzhun.diarization.turns import Turn, find_turns, label_of, speech_of
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models
from tingzhun.workspace.storage.tables import Storage

KNOWN_VOICE = 0.65  # the likeness above which a voice is taken for one that has a name

_MAX_EMBEDDINGS = 300  # of a speaker's latest utterances
_RENEWED_EMBEDDINGS = 12


class Diarizer:
    def __init__(self, storage: Storage, models: Models, evidence: EvidenceCache) -> None:
        self._storage, self._models, self._evidence = storage, models, evidence

    def remember(self, draft: Draft, embedding: Floats) -> None:
        """Store an utterance's speaker embedding, for when the operator names its speaker."""
        self._storage.speakers.save_embedding(draft.id, self._fingerprint(), embedding)

    def label(self, recording: int, count: int | None) -> set[str]:
        """Label its utterances, and return the names of the voices that were known."""
        self._models.recognizer().acoustic_model.check_tells_speakers()
        spoken = [
            (draft, draft.as_utterance(self._models.lexicon).words, heard)
            for draft in self._storage.utterances.of_recording(recording, is_brief=True)
            if draft.text and (heard := self._evidence.of(draft))
        ]
        found = find_turns([speech_of(words, heard) for _, words, heard in spoken], count)
        voices: dict[int, Floats] = {}
        for turn in (turn for turns in found for turn in turns):
            voices[turn.voice] = voices.get(turn.voice, 0) + turn.embeddings
        known = self._known(list(voices.values()))
        # A lone voice needs no number, which would only stand before every subtitle.
        labels = [known.get(n) or (label_of(n) if len(voices) > 1 else None) for n in voices]
        for (draft, words, _), turns in zip(spoken, found, strict=True):
            self._apply(draft, words, turns, labels)
        return set(known.values())

    def _apply(
        self, seen: Draft, words: Sequence[Word], turns: list[Turn], labels: list[str | None]
    ) -> None:
        """Split a draft into its turns. One that was heard or edited goes to its main voice."""
        main = max(turns, key=lambda turn: len(turn.words))
        with self._storage.transaction():
            if draft := self._storage.utterances.find(seen.id):
                is_same = (draft.text, len(draft.cells)) == (seen.text, len(seen.cells))
                may_split = is_same and not (draft.revision or draft.is_delivered)
                for turn in reversed(turns if may_split else [main]):
                    part = draft
                    if may_split and turn.words.start:
                        draft, part = draft.halves(words[turn.words.start].columns[0])
                    if part.id == 0 or len(turns) > 1 or part.guess != labels[turn.voice]:
                        part = self._storage.utterances.save(
                            replace(part, guess=labels[turn.voice])
                        )
                    self.remember(part, turn.embeddings)

    def _known(self, voices: list[Floats]) -> dict[int, str]:
        """Match voices to named speakers: the most similar pairs first, and each name once."""
        pairs = []
        for name in (speaker.name for speaker in self._storage.speakers.all()):
            if embeddings := self._embeddings_of(name) or self._listen_again(name):
                known = normalised(np.sum(embeddings, axis=0))
                pairs += [
                    (float(known @ normalised(each)), n, name) for n, each in enumerate(voices)
                ]
        names: dict[int, str] = {}
        for similarity, number, name in sorted(pairs, reverse=True):
            if similarity >= KNOWN_VOICE and name not in names.values():
                names.setdefault(number, name)
        return names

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
