"""Searching stored utterances again, with all that is known by now."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import Column
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.language.new_words import FUNCTION_WORDS, word_around
from tingzhun.search.preceding import MAX_PRECEDING, Preceding, continued
from tingzhun.search.result import SearchResult
from tingzhun.search.state import SearchState
from tingzhun.workspace.editing.cells import Cells
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.hunks import suggested_hunks
from tingzhun.workspace.editing.merging import Window, cells_of, clipped, merge_search
from tingzhun.workspace.editing.number_forms import in_form
from tingzhun.workspace.editing.patches import Patch
from tingzhun.workspace.editing.placing import Frames, TimedSyllables
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models
from tingzhun.workspace.namesakes import namesakes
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

    def search(self, draft: Draft, *times: Seconds) -> list[SearchResult]:
        """Search the draft's stretches, or those between two times. Nothing is stored."""
        return [self.search_stretch(draft, heard) for heard in self._evidence.of(draft, *times)]

    def search_stretch(self, draft: Draft, heard: TimedEvidence) -> SearchResult:
        """Search one stretch, with the draft's fixed cells as pins."""
        fixed = (cell.column for cell in draft.cells if cell.is_fixed)
        pins = [column for column in fixed if heard.start <= column.moment < heard.end]
        searcher = self._models.searcher()
        found = searcher.finish(self._prepared(draft, heard), pins)
        others = partial(namesakes, self._storage, searcher.speller, draft)
        return searcher.speller.settle(found, others, pins)

    def refresh(self, draft: Draft, *, has_new_evidence: bool = False) -> Draft:
        """Search it again. Text that has been delivered gets only a suggestion.

        Function words change only if it `has_new_evidence` of its own: sound, or preceding text.
        """

        def searched(own: Draft) -> Draft:
            results = self.search(own)
            columns = [column for found in results for column in found.columns]
            windows = _all_but_function_words(own.suggestion or own.cells, columns)
            windows += [(own.start, own.end)] * has_new_evidence
            return self._merged(own, results, windows, suggests=own.is_delivered)

        return self._update(draft, searched)

    def hear_again(self, draft: Draft) -> None:
        """Listen to its doubtful stretches after its speaker's examples, and search it again."""
        has_proposer = self._storage.recordings.get(draft.recording).options.get("proposer")
        name = self._speaker(draft)
        if has_proposer or not (name and (examples := self._voices.examples(name))):
            return

        def again(heard: TimedEvidence) -> TimedEvidence:
            own = [each for each in draft.columns if heard.start <= each.moment < heard.end]
            if not (chosen := examples.choose(own)):
                return heard
            model = self._models.recognizer().acoustic_model
            return model.listen_again(self._evidence.with_audio(draft, heard), chosen)

        if self._evidence.update(draft, again):
            self.refresh(draft, has_new_evidence=True)

    def follow_pick(self, draft: Draft, cell: int) -> Draft:
        """Search again from the word of the picked cell onward, as the rest has been read.

        What changes is part of the pick's edit, and is dropped if that has been undone.
        """

        def searched(own: Draft) -> Draft:
            if cell not in (ids := [each.id for each in own.cells]):
                return own
            index, columns = ids.index(cell), own.columns
            tokens = [each.best or "，" for each in columns]
            word = word_around(tokens, index, self._models.lexicon).start
            start, moment = columns[min(word, max(index - 1, 0))].start, columns[index].moment
            reach = next((each for each in own.sources if moment < each[1]), own.sources[-1])
            results = self.search(own, reach[0], reach[0])
            windows = [(max(start, reach[0]), reach[1])]
            return self._merged(own, results, windows, suggests=False, reach=reach)

        return self._update(draft, searched, of_revision=draft.revision)

    def apply_words(self, draft: Draft, words: Collection[str], library: Guidance) -> Draft:
        """Change only where one of these words is heard now, or was put by an earlier search.

        `library` has just these words, for a first look that needs no masked LM.
        """

        def searched(own: Draft) -> Draft:
            windows = _changed_to(own.suggestion or own.cells, words)
            searcher, heard = self._models.searcher(), self._evidence.of(own)
            if not (windows or any(searcher.may_hold(each.evidence, library) for each in heard)):
                return own
            results = self.search(own)
            windows += [
                (term.start, term.end)
                for found in results
                for term in found.understanding.terms
                if term.text in words and term.confidence >= _MIN_SPREAD_CONFIDENCE
            ]
            return self._merged(own, results, windows, suggests=own.is_delivered)

        return self._update(draft, searched)

    def align(
        self, draft: Draft, tokens: Sequence[str], start: Seconds, end: Seconds
    ) -> list[TimedSyllables]:
        start, end = max(start, draft.start), min(end, draft.end)
        if not (heard := self._evidence.of(draft, start, end)):
            return [[] for _ in tokens]
        own = Frames.of(heard).between(start - FRAME_SECONDS / 2, end)
        return own.place(self._models.searcher(), tokens)

    def _prepared(self, draft: Draft, heard: TimedEvidence) -> SearchState:
        """Prepare a search, or take it from the latest ones, which is what makes a pick quick."""
        base = self._settings.guidance(draft.recording, draft.topic)
        guidance = self.with_learned(base, self._speaker(draft), draft.recording)
        preceding = self._preceding(draft, heard.start)
        proposed = tuple((each.text, *each.probabilities) for each in heard.evidence.proposal or ())
        key = draft.recording, draft.channel, heard.start, heard.end, proposed, guidance, preceding
        with self._lock:
            state = self._states.pop(key, None)
        state = state or self._models.searcher().prepare(heard, guidance, preceding)
        with self._lock:
            self._states[key] = state
            if len(self._states) > _MAX_PREPARED:
                self._states.popitem(last=False)
        return state

    def _speaker(self, draft: Draft) -> str | None:
        """Return its label, if that is the name of a speaker."""
        return draft.label if draft.speaker or self._storage.speakers.knows(draft.label) else None

    def _preceding(self, draft: Draft, time: Seconds) -> Preceding:
        """Return its channel's text up to a time, as the operator has left it."""
        preceding: Preceding = ()
        for each in self._storage.utterances.leading_to(draft, time, MAX_PRECEDING // 2):
            preceding = continued(preceding, (c for c in each.columns if c.moment < time))
        return preceding

    def _update(
        self, draft: Draft, searched: Callable[[Draft], Draft], of_revision: int | None = None
    ) -> Draft:
        """Store what a search makes of a draft. If that has changed meanwhile, search again."""
        storage, current = self._storage, draft
        while not current.is_confirmed:
            new = searched(read := current)
            with storage.transaction():
                if (stored := storage.utterances.find(draft.id)) is None:
                    break
                current = stored
                edit = of_revision and storage.edits.standing(of_revision)
                if of_revision and not edit:
                    break
                if current == read and new != read:
                    new = storage.utterances.save(new)
                    if edit:
                        storage.edits.add_patch(edit, Patch.between([read], [new]))
                if current == read:
                    return new
        return current

    def _merged(
        self,
        draft: Draft,
        results: list[SearchResult],
        windows: list[Window],
        *,
        suggests: bool,
        reach: Window = (0, math.inf),
    ) -> Draft:
        """Work the results, which are those of the times in `reach`, into the draft."""
        lexicon, start, end = self._models.lexicon, draft.start, draft.end
        numbers = self._storage.recordings.numbers(draft.recording)
        cells = (c for found in results for c in in_form(cells_of(found, lexicon), numbers))
        heard = tuple(clipped(c, start, end) for c in cells if start <= c.column.moment < end)
        conflicts = (
            *(each for each in draft.conflicts if not reach[0] <= each.start < reach[1]),
            *(
                c
                for found in results
                for c in found.understanding.conflicts
                if start <= c.start < end
            ),
        )
        if suggests:
            merged = merge_search(draft.suggestion or draft.cells, heard, lexicon, windows)
            suggested = suggested_hunks(draft.cells, merged)
            return replace(draft, suggested=suggested, conflicts=conflicts)
        merged = merge_search(draft.cells, heard, lexicon, windows)
        return replace(draft, cells=merged, conflicts=conflicts)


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


def _all_but_function_words(old: Cells, new: Sequence[Column]) -> list[Window]:
    """Return the windows that may change. Nothing learned elsewhere tells a 他 from a 她."""
    theirs = [column for column in new if column.best in FUNCTION_WORDS]
    return [
        (column.start, column.end)
        for column in (cell.column for cell in old)
        if column.best not in FUNCTION_WORDS
        or not any(each.start <= column.moment < each.end for each in theirs)
    ]
