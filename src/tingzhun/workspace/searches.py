"""Searching stored utterances again, with all that is known by now."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from tingzhun.core.evidence import Heard
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import FUNCTION_WORDS, word_around
from tingzhun.recognizer import Recognizer
from tingzhun.search.found import Found
from tingzhun.search.searcher import Finish
from tingzhun.workspace.drafts import Cell, Cells, Draft, text_of
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.given import Given
from tingzhun.workspace.placing import Frames
from tingzhun.workspace.retyping import Said
from tingzhun.workspace.revising import Window, cells_of, revised
from tingzhun.workspace.store import Store
from tingzhun.workspace.voices import Voices, tidy_name
from tingzhun.workspace.words import Words

_MOST_PREPARED = 64
_LEAST_TO_SPREAD = 0.9  # confidence


class Searches:
    def __init__(
        self,
        store: Store,
        given: Given,
        words: Words,
        voices: Voices,
        evidence: EvidenceCache,
        recognizer: Callable[[], Recognizer],
    ) -> None:
        self._store, self._given = store, given
        self._words, self._voices, self._evidence = words, voices, evidence
        self._recognizer = recognizer
        self._prepared: OrderedDict[object, Finish] = OrderedDict()
        self._lock = threading.Lock()

    def guide(self, speaker: str | None, base: Guidance, recording: int | None = None) -> Guidance:
        """Add the learned words, and what is known of the speaker."""
        words = self._words.libraries(speaker and tidy_name(speaker), recording)
        base = replace(base, learned=(*base.learned, *words))
        return self._voices.guide(speaker, base) if speaker else base

    def prepare(self, draft: Draft, heard: Heard) -> Finish:
        """Kept for the utterances that were searched last, which makes a pick in them quick."""
        speaker = draft.label if draft.speaker or self._voices.knows(draft.label) else None
        guidance = self.guide(
            speaker, self._given.of(draft.recording, draft.topic), draft.recording
        )
        key = draft.recording, draft.channel, heard.start, heard.end, guidance
        with self._lock:
            finish = self._prepared.pop(key, None)
        if finish is None:
            [finish] = self._recognizer().searcher.prepare(heard.evidence, heard.start, [guidance])
        with self._lock:
            self._prepared[key] = finish
            if len(self._prepared) > _MOST_PREPARED:
                self._prepared.popitem(last=False)
        return finish

    def search(self, draft: Draft) -> list[Found]:
        pins = [cell.column for cell in draft.cells if cell.is_fixed]
        return [
            self.prepare(draft, heard)(
                [pin for pin in pins if heard.start <= pin.moment < heard.end]
            )
            for heard in self._evidence.of(draft)
        ]

    def refresh(self, draft: Draft) -> Draft:
        """What the operator did not ask for is only suggested, once the text has been delivered."""
        return self._apply(draft, self.search(draft), None, is_asked_for=False)

    def follow_pick(self, draft: Draft, column: int) -> Draft:
        """The operator has read what comes before the pick, so only its word may change there."""
        word = word_around([each.best or "，" for each in draft.columns], column, self._lexicon())
        start = draft.columns[min(word.start, max(column - 1, 0))].start
        return self._apply(draft, self.search(draft), [(start, math.inf)], is_asked_for=True)

    def apply_words(self, draft: Draft, words: Collection[str], library: Guidance) -> Draft:
        """Change only where one of these words is heard now, or was put by an earlier search.

        `library` has just these words, for a first look that needs no masked LM.
        """
        windows = _changed_to(draft.cells, words)
        searcher = self._recognizer().searcher
        heard = self._evidence.of(draft)
        if not (windows or any(searcher.may_hold(each.evidence, library) for each in heard)):
            return draft
        results = self.search(draft)
        windows += [
            (term.start, term.end)
            for found in results
            for term in found.understanding.terms
            if term.text in words and term.confidence >= _LEAST_TO_SPREAD
        ]
        return self._apply(draft, results, windows, is_asked_for=False)

    def align(self, draft: Draft, tokens: Sequence[str]) -> list[Said]:
        if not (heard := self._evidence.of(draft)):
            return [[] for _ in tokens]
        own = Frames.of(heard).between(draft.start - FRAME_SECONDS / 2, draft.end)
        return own.place(self._recognizer().searcher, tokens)

    def _apply(
        self, draft: Draft, results: list[Found], windows: list[Window] | None, is_asked_for: bool
    ) -> Draft:
        lexicon = self._lexicon()
        cells = [cell for found in results for cell in cells_of(found, lexicon)]

        def change(current: Draft) -> Draft:
            if current.sources != draft.sources:  # it was merged meanwhile
                return current
            conflicts = (each for found in results for each in found.understanding.conflicts)
            inside = tuple(each for each in conflicts if current.start <= each.start < current.end)
            current = replace(current, conflicts=inside)
            own = tuple(cell for cell in cells if current.start <= cell.column.moment < current.end)
            if is_asked_for or not current.is_delivered:
                return replace(
                    current, cells=revised(current.cells, own, lexicon, windows), suggestion=None
                )
            new = revised(current.suggestion or current.cells, own, lexicon, windows)
            return replace(current, suggestion=None if text_of(new) == current.text else new)

        if windows is None:
            windows = _all_but_function_words(draft.cells, cells)
        return self._store.update(draft.id, change) or draft

    def _lexicon(self) -> Lexicon:
        return self._recognizer().searcher.lexicon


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
    """Nothing that is learned elsewhere can say whether this 他 is a 她."""
    theirs = [cell.column for cell in new if cell.column.best in FUNCTION_WORDS]
    return [
        (column.start, column.end)
        for column in (cell.column for cell in old)
        if column.best not in FUNCTION_WORDS
        or not any(each.start <= column.moment < each.end for each in theirs)
    ]
