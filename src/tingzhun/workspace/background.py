"""What follows an edit, on a thread of its own: spreading words, and adapting to speakers."""

import json
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from tingzhun.core.errors import NotFoundError
from tingzhun.core.terms import Term
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.priority import Urgency, working
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.store import Store
from tingzhun.workspace.syllable_index import pairs_of_word
from tingzhun.workspace.voices import Voices

_MOST_REFRESHED = 50  # utterances after the cursor, when a voice or a topic has changed
_PICK, _QUICK, _SLOW = Urgency.PICK, Urgency.AHEAD, Urgency.REQUEST


class Background:
    """A job is a generator, and can be cancelled wherever it yields."""

    def __init__(
        self,
        store: Store,
        searches: Searches,
        voices: Voices,
        lexicon: Lexicon,
        adapt_every: Callable[[], int],
    ) -> None:
        self._store, self._searches, self._voices = store, searches, voices
        self._lexicon, self._adapt_every = lexicon, adapt_every
        # Adapting takes seconds, and a corrected word must not wait for it.
        self._pools = {each: ThreadPoolExecutor(1, "tingzhun") for each in (_PICK, _QUICK, _SLOW)}
        self._jobs: list[Future[None]] = []
        self._lock = threading.Lock()
        self.on_fault: Callable[[BaseException], object] | None = None  # or `wait` raises it
        self._cancelled = threading.Event()
        self._focus: Draft | None = None
        self.looks_ahead = True

    def follow(self, cursor: Draft, words: Collection[Term], speakers: Collection[str]) -> None:
        """`words` have just been learned or unlearned."""
        if words:
            self._start(_QUICK, self._spread(cursor, words))
        if self.looks_ahead and cursor.is_confirmed:
            self._start(_QUICK, self._look_ahead(cursor))
        for name in speakers:
            self._start(_SLOW, self._adapt(cursor, name))

    def refresh(self, drafts: list[Draft]) -> None:
        self._start(_QUICK if len(drafts) <= _MOST_REFRESHED else _SLOW, self._refresh(drafts))

    def follow_pick(self, draft: Draft, column: int) -> None:
        self._start(_PICK, map(self._searches.follow_pick, [draft], [column]))

    def prepare(self, draft: Draft) -> None:
        """The operator has turned to it, and will want a pick in it to be quick."""
        self._focus = draft
        self._start(_QUICK, (self._searches.search(d) for d in [draft] if d is self._focus))

    def wait(self) -> None:
        """Until every job is done. Raises the first fault among them."""
        while self._jobs:
            self._jobs.pop(0).result()

    def cancel(self) -> None:
        """Stop every job that has been started. What they have changed so far stays."""
        self._cancelled.set()
        self._cancelled = threading.Event()

    def close(self) -> None:
        self.cancel()
        for pool in self._pools.values():
            pool.shutdown()

    def _start(self, urgency: Urgency, job: Iterator[object]) -> None:
        cancelled = self._cancelled

        def run() -> None:
            try:
                with working(urgency), suppress(NotFoundError):  # it has been deleted meanwhile
                    while not cancelled.is_set() and next(job, job) is not job:
                        pass
            except Exception as fault:
                if self.on_fault is None:
                    raise
                self.on_fault(fault)

        with self._lock:
            self._jobs = [each for each in self._jobs if not each.done() or each.exception()]
            self._jobs.append(self._pools[urgency].submit(run))

    def _spread(self, cursor: Draft, words: Collection[Term]) -> Iterator[object]:
        from tingzhun.domain.compiling import word_library

        ways = (way for term in words for way in (term.text, *term.sounds_like))
        pairs = [pair for way in ways for pair in pairs_of_word(way, self._lexicon)]
        drafts = self._store.find(
            "id IN (SELECT utterance FROM syllables WHERE recording = ? "
            "AND pair IN (SELECT value FROM json_each(?)))",
            *(cursor.recording, json.dumps(pairs)),
        )
        only = Guidance(learned=(word_library(words, self._lexicon),))
        texts = {term.text for term in words}
        for draft in sorted(drafts, key=lambda draft: draft.start < cursor.start):
            yield self._searches.apply_words(draft, texts, only)

    def _look_ahead(self, cursor: Draft) -> Iterator[object]:
        """The operator turns to the next utterance now, and will want a pick in it to be quick."""
        yield from map(self._searches.search, self._ahead(cursor, "1", limit=1))

    def _adapt(self, cursor: Draft, name: str) -> Iterator[object]:
        every = self._adapt_every()
        speaker = next((each for each in self._voices.speakers() if each.name == name), None)
        if speaker and every and speaker.confirmed - speaker.taught >= every:
            yield (result := self._voices.adapt(name))
            if result.voice or result.uses_wording:
                yield from self._refresh(self._ahead(cursor, "speaker = ?", name))

    def _refresh(self, drafts: list[Draft]) -> Iterator[object]:
        for draft in drafts:
            for current in self._store.find("id = ? AND NOT is_confirmed", draft.id):
                yield self._searches.refresh(current)

    def _ahead(
        self, cursor: Draft, condition: str, *values: object, limit: int = _MOST_REFRESHED
    ) -> list[Draft]:
        ahead = f"recording = ? AND start > ? AND NOT is_confirmed AND {condition}"
        return self._store.find(ahead, cursor.recording, cursor.start, *values, limit=limit)
