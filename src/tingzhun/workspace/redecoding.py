"""Searching stored utterances again, with all that is known by now."""

import math
import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import replace

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.domain.guidance import Guidance
from tingzhun.language.new_words import FUNCTION_WORDS, word_around
from tingzhun.search.result import SearchResult
from tingzhun.search.state import SearchState
from tingzhun.workspace.editing.drafts import Cell, Cells, Draft, text_of
from tingzhun.workspace.editing.merging import Window, cells_of, merge_search
from tingzhun.workspace.editing.retyping import Frames, TimedSyllables
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models
from tingzhun.workspace.recording_settings import RecordingSettings
from tingzhun.workspace.storage.speakers import tidy_name
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.voices import Voices
from tingzhun.workspace.words import Words

_MAX_PREPARED = 64
_MIN_SPREAD_CONFIDENCE = 0.9


class Redecoder:
    def __init__(
        self,
        storage: Storage,
        models: Models,
        evidence: EvidenceCache,
        settings: RecordingSettings,
        words: Words,
        voices: Voices,
    ) -> None:
        self._storage, self._models, self._evidence = storage, models, evidence
        self._settings, self._words, self._voices = settings, words, voices
        self._states: OrderedDict[object, SearchState] = OrderedDict()
        self._lock = threading.Lock()

    def with_learned(
        self, base: Guidance, speaker: str | None, recording: int | None = None
    ) -> Guidance:
        """Add the learned words, and what is known of the speaker."""
        words = self._words.libraries(speaker and tidy_name(speaker), recording)
        base = replace(base, learned=(*base.learned, *words))
        return self._voices.add_to(base, speaker) if speaker else base

    def search(self, draft: Draft) -> list[SearchResult]:
        """Search each stretch of audio that the draft was heard in. Nothing is stored."""
        return [self.search_stretch(draft, heard) for heard in self._evidence.of(draft)]

    def search_stretch(self, draft: Draft, heard: TimedEvidence) -> SearchResult:
        """Search one stretch, with the draft's fixed cells as pins."""
        fixed = (cell.column for cell in draft.cells if cell.is_fixed)
        pins = [column for column in fixed if heard.start <= column.moment < heard.end]
        return self._models.searcher().finish(self._prepared(draft, heard), pins)

    def refresh(self, draft: Draft) -> Draft:
        """Search it again. Text that has been delivered gets only a suggestion."""
        return self._apply(draft, self.search(draft), None, is_asked_for=False)

    def follow_pick(self, draft: Draft, column: int) -> Draft:
        """Search again from the picked word onward, since the operator has read the rest."""
        word = word_around(
            [each.best or "，" for each in draft.columns], column, self._models.lexicon
        )
        start = draft.columns[min(word.start, max(column - 1, 0))].start
        return self._apply(draft, self.search(draft), [(start, math.inf)], is_asked_for=True)

    def apply_words(self, draft: Draft, words: Collection[str], library: Guidance) -> Draft:
        """Change only where one of these words is heard now, or was put by an earlier search.

        `library` has just these words, for a first look that needs no masked LM.
        """
        windows = _changed_to(draft.cells, words)
        searcher = self._models.searcher()
        heard = self._evidence.of(draft)
        if not (windows or any(searcher.may_hold(each.evidence, library) for each in heard)):
            return draft
        results = self.search(draft)
        windows += [
            (term.start, term.end)
            for found in results
            for term in found.understanding.terms
            if term.text in words and term.confidence >= _MIN_SPREAD_CONFIDENCE
        ]
        return self._apply(draft, results, windows, is_asked_for=False)

    def align(self, draft: Draft, tokens: Sequence[str]) -> list[TimedSyllables]:
        if not (heard := self._evidence.of(draft)):
            return [[] for _ in tokens]
        own = Frames.of(heard).between(draft.start - FRAME_SECONDS / 2, draft.end)
        return own.place(self._models.searcher(), tokens)

    def _prepared(self, draft: Draft, heard: TimedEvidence) -> SearchState:
        """Prepare a search, or take it from the latest ones, which is what makes a pick quick."""
        is_known = draft.speaker or self._storage.speakers.knows(draft.label)
        base = self._settings.guidance(draft.recording, draft.topic)
        guidance = self.with_learned(base, draft.label if is_known else None, draft.recording)
        key = draft.recording, draft.channel, heard.start, heard.end, guidance
        with self._lock:
            state = self._states.pop(key, None)
        state = state or self._models.searcher().prepare(heard, guidance)
        with self._lock:
            self._states[key] = state
            if len(self._states) > _MAX_PREPARED:
                self._states.popitem(last=False)
        return state

    def _apply(
        self,
        draft: Draft,
        results: list[SearchResult],
        windows: list[Window] | None,
        is_asked_for: bool,
    ) -> Draft:
        """Merge the results into the utterance as it is stored now, unless it is confirmed."""
        lexicon, utterances = self._models.lexicon, self._storage.utterances
        cells = [cell for found in results for cell in cells_of(found, lexicon)]
        conflicts = [each for found in results for each in found.understanding.conflicts]
        if windows is None:
            windows = _all_but_function_words(draft.cells, cells)
        with self._storage.transaction():
            if (current := utterances.find(draft.id)) is None or current.is_confirmed:
                return draft
            if current.sources != draft.sources:  # it was merged meanwhile
                return current
            start, end = current.start, current.end
            own = tuple(cell for cell in cells if start <= cell.column.moment < end)
            new = replace(current, conflicts=tuple(c for c in conflicts if start <= c.start < end))
            if is_asked_for or not current.is_delivered:
                merged = merge_search(current.cells, own, lexicon, windows)
                new = replace(new, cells=merged, suggestion=None)
            else:
                merged = merge_search(current.suggestion or current.cells, own, lexicon, windows)
                new = replace(new, suggestion=None if text_of(merged) == current.text else merged)
            return utterances.save(new) if new != current else current


def _changed_to(cells: Cells, words: Collection[str]) -> list[Window]:
    spoken = [cell for cell in cells if cell.column.best]
    return [
        (run[0].column.start, run[-1].column.end)
        for word in words
        for first in range(len(spoken))
        for run in (spoken[first : first + len(word)], spoken[first : first + 1])
        if "".join(cell.column.best for cell in run) == word
        and any(cell.state == "changed" for cell in run)
    ]


def _all_but_function_words(old: Cells, new: Sequence[Cell]) -> list[Window]:
    """Return the windows that may change. Nothing learned elsewhere tells a 他 from a 她."""
    theirs = [cell.column for cell in new if cell.column.best in FUNCTION_WORDS]
    return [
        (column.start, column.end)
        for column in (cell.column for cell in old)
        if column.best not in FUNCTION_WORDS
        or not any(each.start <= column.moment < each.end for each in theirs)
    ]
