"""The machine's guess of who spoke in a stored recording."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tingzhun.core.errors import AudioError, WorkspaceError
from tingzhun.core.transcript import Word
from tingzhun.core.units import Floats, Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.recognizer import Recognizer
from tingzhun.turns.assigning import Turn, find_turns, label_of, speech_of
from tingzhun.turns.clustering import unit
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.revising import spaced
from tingzhun.workspace.store import Store

KNOWN_VOICE = 0.65  # the likeness above which a voice is taken for one that has a name

_MOST_PRINTS = 300  # of a speaker's latest utterances
_RENEWED_PRINTS = 12


class Turns:
    def __init__(
        self,
        database: Database,
        store: Store,
        evidence: EvidenceCache,
        recognizer: Callable[[], Recognizer],
        lexicon: Lexicon,
    ) -> None:
        self._database, self._store, self._evidence = database, store, evidence
        self._recognizer, self._lexicon = recognizer, lexicon

    def remember(self, draft: Draft, prints: Floats) -> None:
        """For when the operator names its speaker."""
        values = draft.id, self._fingerprint(), prints.astype("<f4").tobytes()
        self._database.rows("REPLACE INTO prints VALUES (?, ?, ?)", *values)

    def label(self, recording: int, count: int | None) -> set[str]:
        """Label its utterances, and return the names of the voices that were known."""
        self._recognizer().acoustic_model.check_tells_speakers()
        spoken = [
            (draft, draft.as_utterance(self._lexicon).words, heard)
            for draft in self._store.find("recording = ? AND text != ''", recording, is_brief=True)
            if (heard := self._evidence.of(draft))
        ]
        found = find_turns([speech_of(words, heard) for _, words, heard in spoken], count)
        voices: dict[int, Floats] = {}
        for turn in (turn for turns in found for turn in turns):
            voices[turn.voice] = voices.get(turn.voice, 0) + turn.prints
        known = self._known(list(voices.values()))
        # A lone voice needs no number, which would only stand before every subtitle.
        labels = [known.get(n) or (label_of(n) if len(voices) > 1 else None) for n in voices]
        for (draft, words, _), turns in zip(spoken, found, strict=True):
            self._apply(draft, words, turns, labels)
        return set(known.values())

    def rejoined(self, draft: Draft, seen_end: Seconds) -> Draft:
        """An edit to an utterance that the machine has since split still applies to all of it."""
        own = "recording = ? AND start > ? AND start < ? AND revision = 0"
        if draft.revision or seen_end <= draft.end + 0.001:
            return draft
        with self._database.writing():
            for part in self._store.find(own, draft.recording, draft.start, seen_end - 0.001):
                self._database.rows("DELETE FROM utterances WHERE id = ?", part.id)
                draft = self._store.save(draft.joined(part, spaced(draft.cells + part.cells)))
        return draft

    def _apply(
        self, seen: Draft, words: Sequence[Word], turns: list[Turn], labels: list[str | None]
    ) -> None:
        """What the operator has heard or edited stays whole, and goes to its main voice."""
        main = max(turns, key=lambda turn: len(turn.words))
        with self._database.writing():
            for draft in self._store.find("id = ?", seen.id):
                is_same = (draft.text, len(draft.cells)) == (seen.text, len(seen.cells))
                may_split = is_same and not (draft.revision or draft.is_delivered)
                for turn in reversed(turns if may_split else [main]):
                    part = draft
                    if may_split and turn.words.start:
                        draft, part = draft.halves(words[turn.words.start].columns[0])
                    if part.id == 0 or len(turns) > 1 or part.guess != labels[turn.voice]:
                        part = self._store.save(replace(part, guess=labels[turn.voice]))
                    self.remember(part, turn.prints)

    def _known(self, voices: list[Floats]) -> dict[int, str]:
        """The likest pairs first, and each name once."""
        pairs = []
        for (name,) in self._database.rows("SELECT name FROM speakers"):
            if prints := self._prints_of(name) or self._listen_again(name):
                known = unit(np.sum(prints, axis=0))
                pairs += [(float(known @ unit(each)), n, name) for n, each in enumerate(voices)]
        names: dict[int, str] = {}
        for likeness, number, name in sorted(pairs, reverse=True):
            if likeness >= KNOWN_VOICE and name not in names.values():
                names.setdefault(number, name)
        return names

    def _prints_of(self, name: str) -> list[Floats]:
        rows = self._database.rows(
            "SELECT vector FROM prints JOIN utterances ON id = utterance "
            "WHERE speaker = ? AND fingerprint = ? ORDER BY id DESC LIMIT ?",
            *(name, self._fingerprint(), _MOST_PRINTS),
        )
        return [np.frombuffer(vector, "<f4") for (vector,) in rows]

    def _listen_again(self, name: str) -> list[Floats]:
        """Return new prints for a speaker whose prints all came from another model."""
        latest = "id IN (SELECT id FROM utterances WHERE speaker = ? AND text != '' "
        for draft in self._store.find(f"{latest} ORDER BY id DESC LIMIT ?)", name, _RENEWED_PRINTS):
            with contextlib.suppress(AudioError, WorkspaceError):  # its audio may be gone
                if heard := self._evidence.of(draft):
                    words = draft.as_utterance(self._lexicon).words
                    self.remember(draft, speech_of(words, heard).prints.sum(axis=0))
        return self._prints_of(name)

    def _fingerprint(self) -> str:
        return self._recognizer().acoustic_model.speaker_fingerprint
