"""From a recording's sound to its first drafts."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from tingzhun.acoustic.proposer import Proposer
from tingzhun.audio.decoding import decode
from tingzhun.audio.endpoints import LONGEST_SEGMENT, Segment
from tingzhun.audio.segments import find_segments, mono
from tingzhun.audio.wave_files import wave_length
from tingzhun.core.errors import ProposerError, WorkspaceError
from tingzhun.core.evidence import Heard
from tingzhun.core.options import speaker_count
from tingzhun.core.units import Samples, Seconds, to_samples
from tingzhun.language.lexicon import Lexicon
from tingzhun.recognizer import Recognizer
from tingzhun.search.found import Found
from tingzhun.workspace.background import Background
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.recordings import Recording, Recordings
from tingzhun.workspace.revising import cells_of
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.store import Store
from tingzhun.workspace.turns import Turns

LONGEST_GAP = 300  # seconds


class Intake:
    def __init__(
        self,
        database: Database,
        store: Store,
        recordings: Recordings,
        evidence: EvidenceCache,
        searches: Searches,
        turns: Turns,
        background: Background,
        recognizer: Callable[[], Recognizer],
        lexicon: Lexicon,
    ) -> None:
        self._database, self._store, self._recordings = database, store, recordings
        self._evidence, self._searches = evidence, searches
        self._turns, self._background = turns, background
        self.proposers: dict[str, Proposer] = {}  # those that a recording may name
        self._recognizer, self._lexicon = recognizer, lexicon
        # Held by whoever is recognising a recording, or adding sound to it.
        self.claims: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def recognizer(self, proposer: str | None) -> Recognizer:
        """By its name alone, or a workspace from someone else could send audio away."""
        usual = self._recognizer()
        if not proposer or proposer == getattr(usual.acoustic_model.proposer, "name", None):
            return usual
        if proposer not in self.proposers:
            raise ProposerError(f"it was begun with the proposer {proposer}: give that --proposer")
        return usual.with_proposer(self.proposers[proposer])

    def hear(
        self, recording: int, segments: Iterable[Segment], *, is_speech: bool = False
    ) -> Iterator[Heard]:
        found = self._recordings.get(recording)
        recognizer = self.recognizer(found.options.get("proposer"))
        name = getattr(recognizer.acoustic_model.proposer, "name", None)
        if name and name != found.options.get("proposer"):
            self._recordings.change(
                recording, options=json.dumps(found.options | {"proposer": name})
            )
        return recognizer.hear(segments, is_speech=is_speech)

    def recognise(self, recording: Recording, heard: Iterable[Heard] | None = None) -> Recording:
        for _ in self.steps(recording, heard):
            pass
        return self._recordings.get(recording.id)

    def steps(
        self,
        recording: Recording,
        heard: Iterable[Heard] | None = None,
        on_damage: Callable[[str], object] | None = None,
    ) -> Iterator[None]:
        """Recognise what is left of it. It can be given up wherever it yields."""
        if recording.is_live and not wave_length(recording.audio):
            heard = ()
        with closing(decode(recording.audio, on_damage)) as chunks:
            if heard is None:
                segments = (
                    each
                    for each in find_segments(chunks, recording.options["channels"])
                    if not self._has(recording.id, each.speaker, each.start + each.duration / 2)
                )
                heard = self.hear(recording.id, segments)
            for each in heard:
                self.keep(recording.id, each, self.search(recording.id, each))
                yield
        self.finish(recording.id)

    def search(self, recording: int, heard: Heard) -> Found:
        """With the recording's settings as they are now. Nothing is stored."""
        return self._searches.prepare(self._empty(recording, heard), heard)(())

    def keep(self, recording: int, heard: Heard, found: Found) -> Draft | None:
        draft = self._draft(recording, heard, found)
        with self._database.writing():  # another process may be resuming it too
            is_new = not self._has(recording, draft.channel, (draft.start + draft.end) / 2)
            if not (draft.text and is_new):
                return None
            draft = self._store.save(draft)
            self._turns.remember(draft, heard.evidence.prints.sum(axis=0, dtype=np.float32))
        return draft

    def adopt(self, recording: int, heard: Iterable[Heard], drafts: Iterable[Draft]) -> None:
        """Drafts that were made elsewhere, from this sound."""
        for each in heard:
            self._evidence.put(recording, each.speaker, each.start, [each])
        with self._database.writing():
            for draft in drafts:
                self._store.save(replace(draft, recording=recording, is_delivered=True))
            self._recordings.change(recording, is_complete=True)

    def finish(self, recording: int) -> None:
        options = self._recordings.get(recording).options
        speakers: Any = options.get("speakers", "off") if options["channels"] == "mix" else "off"
        if speakers == "off":
            query = "UPDATE utterances SET guess = NULL WHERE recording = ? AND guess IS NOT NULL"
            self._database.rows(query, recording)
        else:
            for name in self._turns.label(recording, speaker_count(speakers, "mix")):
                # What has been learned of them applies from now on.
                own = "recording = ? AND guess = ? AND guess IN (SELECT speaker FROM voices)"
                self._background.refresh(self._store.find(own, recording, name, is_brief=True))
        self._recordings.change(recording, is_complete=True)

    def gap(self, recording: int, start: Seconds, end: Seconds, recognises: bool) -> list[Draft]:
        """New drafts, not yet stored, for a stretch that the operator takes for speech."""
        found = self._recordings.get(recording)
        if not (
            start < end <= start + LONGEST_GAP and (found.is_complete or start < found.reached)
        ):
            raise WorkspaceError(f"a gap is up to {LONGEST_GAP} s of what has been listened to")
        if self._store.overlapping(recording, start + 0.05, end - 0.05):
            raise WorkspaceError("an utterance is there already")
        gap = Draft(0, recording, start, end, (), ((start, end),), None, found.speaker, found.topic)
        if not len(samples := self._evidence.samples(gap, start, end)):
            raise WorkspaceError("the recording is not that long")
        drafts = (
            [d for d in self._drafts_in(recording, start, samples) if d.text]
            if recognises
            else [gap]
        )
        if not drafts:
            raise WorkspaceError("no words were heard there")
        return drafts

    def _drafts_in(self, recording: int, start: Seconds, samples: Samples) -> Iterator[Draft]:
        whole = np.concatenate(list(mono([samples])))
        segments = list(find_segments([samples])) or [
            Segment(LONGEST_SEGMENT * number, whole[first : first + to_samples(LONGEST_SEGMENT)])
            for number, first in enumerate(range(0, len(whole), to_samples(LONGEST_SEGMENT)))
        ]
        moved = (replace(each, start=start + each.start) for each in segments)
        for heard in self.hear(recording, moved, is_speech=True):
            yield self._draft(recording, heard, self.search(recording, heard))

    def _draft(self, recording: int, heard: Heard, found: Found) -> Draft:
        self._evidence.put(recording, heard.speaker, heard.start, [heard])
        return replace(
            self._empty(recording, heard),
            cells=cells_of(found, self._lexicon),
            conflicts=found.understanding.conflicts,
        )

    def _empty(self, recording: int, heard: Heard) -> Draft:
        now = self._recordings.get(recording)
        source = round(heard.start, 3), round(heard.end, 3)
        return Draft(0, recording, *source, (), (source,), heard.speaker, now.speaker, now.topic)

    def _has(self, recording: int, channel: str | None, time: Seconds) -> bool:
        reached = self._database.value(
            "SELECT json_extract(body, '$.end') FROM utterances WHERE recording = ? "
            "AND json_extract(body, '$.channel') IS ? ORDER BY start DESC LIMIT 1",
            *(recording, channel),
        )
        return reached is not None and reached > time
