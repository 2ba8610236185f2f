"""The machine's guess of who spoke in a stored recording."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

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

KNOWN_VOICE = 0.7  # the likeness above which a voice is taken for one that has a name

_MOST_PRINTS = 300  # of a speaker's latest utterances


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
        """Gives the names of the voices that were known."""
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
            rows = self._database.rows(
                "SELECT vector FROM prints JOIN utterances ON id = utterance "
                "WHERE speaker = ? AND fingerprint = ? ORDER BY id DESC LIMIT ?",
                *(name, self._fingerprint(), _MOST_PRINTS),
            )
            if rows:
                known = unit(np.sum([np.frombuffer(vector, "<f4") for (vector,) in rows], axis=0))
                pairs += [(float(known @ unit(each)), n, name) for n, each in enumerate(voices)]
        names: dict[int, str] = {}
        for likeness, number, name in sorted(pairs, reverse=True):
            if likeness >= KNOWN_VOICE and name not in names.values():
                names.setdefault(number, name)
        return names

    def _fingerprint(self) -> str:
        return self._recognizer().listener.speaker_fingerprint
