"""What follows an edit, on a thread of its own: spreading words, and adapting to speakers."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from tingzhun.core.errors import NotFoundError
from tingzhun.core.terms import Term
from tingzhun.domain.compiling import word_library
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.priority import Urgency, working
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.voices import Voices

_MAX_REFRESHED = 50  # utterances after the cursor, when a voice or a topic has changed
_MAX_HEARD_AGAIN = 30  # of those; the next adaptation comes before she is through them
_PICK, _QUICK, _SLOW, _BULK = Urgency.PICK, Urgency.AHEAD, Urgency.REQUEST, Urgency.BULK


class Background:
    """Runs jobs. A job is a generator, and can be cancelled wherever it yields."""

    def __init__(
        self, storage: Storage, lexicon: Lexicon, voices: Voices, redecoder: Redecoder
    ) -> None:
        self._storage, self._lexicon = storage, lexicon
        self._voices, self._redecoder = voices, redecoder
        # Adapting takes seconds, and a corrected word must not wait for it.
        urgencies = _PICK, _QUICK, _SLOW, _BULK
        self._pools = {each: ThreadPoolExecutor(1, "tingzhun") for each in urgencies}
        self._jobs: list[Future[None]] = []
        self._lock = threading.Lock()
        self.on_fault: Callable[[BaseException], object] | None = None  # or `wait` raises it
        self._cancelled = threading.Event()
        self._latest: dict[Hashable, Callable[[], object]] = {}
        self.looks_ahead = True

    def follow(self, cursor: Draft, words: Collection[Term], speakers: Collection[str]) -> None:
        """Start what follows an edit at `cursor`, which has taught or untaught the `words`."""
        if words:
            self._start(_QUICK, self._spread(cursor, words))
        if cursor.is_confirmed:
            self._start(_QUICK, self._look_ahead(cursor))
        for name in speakers:
            self._start(_SLOW, self._adapt(cursor, name))

    def refresh(self, drafts: list[Draft]) -> None:
        self._start(_QUICK if len(drafts) <= _MAX_REFRESHED else _SLOW, self._refresh(drafts))

    def hear_again(self, drafts: list[Draft]) -> None:
        self._start(_BULK, map(self._redecoder.hear_again, self._unconfirmed(drafts)))

    def follow_pick(self, draft: Draft, cell: int) -> None:
        self._start(_PICK, map(self._redecoder.follow_pick, [draft], [cell]))

    def prepare(self, draft: Draft) -> None:
        """Search the draft that the operator has turned to, so that a pick in it is quick."""
        self.do_latest("focus", partial(self._redecoder.search, draft), _QUICK)

    def do_latest(
        self, key: Hashable, work: Callable[[], object], urgency: Urgency = _SLOW
    ) -> None:
        """Do some work, unless later work with that key has come before its turn."""
        self._latest[key] = work
        self._start(urgency, (each() for each in [work] if each is self._latest[key]))

    def wait(self) -> None:
        """Wait until every job is done, and raise the first fault among them."""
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
                    for _ in () if cancelled.is_set() else job:
                        if cancelled.is_set():
                            break
            except Exception as fault:
                if self.on_fault is None:
                    raise
                self.on_fault(fault)

        with self._lock:
            self._jobs = [each for each in self._jobs if not each.done() or each.exception()]
            self._jobs.append(self._pools[urgency].submit(run))

    def _spread(self, cursor: Draft, words: Collection[Term]) -> Iterator[object]:
        ways = (way for term in words for way in (term.text, *term.aliases, *term.sounds_like))
        drafts = self._storage.utterances.sounding_like(cursor.recording, ways)
        only = Guidance(learned=(word_library(words, self._lexicon),))
        texts = {text for term in words for text in (term.text, *term.aliases)}
        for draft in sorted(drafts, key=lambda draft: draft.start < cursor.start):
            for current in self._storage.utterances.in_place_of(draft):
                yield self._redecoder.apply_words(current, texts, only)

    def _look_ahead(self, cursor: Draft) -> Iterator[object]:
        """Let the next utterance read a corrected text, or else make a pick in it quick."""
        utterances = self._storage.utterances
        following = utterances.next_in_channel(cursor) if cursor.is_corrected else None
        if following and not following.is_confirmed:
            yield self._redecoder.refresh(following, has_new_evidence=True)
        elif self.looks_ahead:
            yield from map(self._redecoder.search, utterances.later_unconfirmed(cursor, 1))

    def _adapt(self, cursor: Draft, name: str) -> Iterator[object]:
        every = self._storage.setting("adapt_every")
        speaker = next((each for each in self._storage.speakers.all() if each.name == name), None)
        if speaker and every and speaker.confirmed - speaker.taught >= every:
            yield (result := self._voices.adapt(name))
            ahead = self._storage.utterances.later_unconfirmed(cursor, _MAX_REFRESHED, name)
            if result.voice or result.uses_wording:
                yield from self._refresh(ahead)
            if result.uses_examples:
                self.hear_again(ahead[:_MAX_HEARD_AGAIN])

    def _refresh(self, drafts: list[Draft]) -> Iterator[object]:
        return map(self._redecoder.refresh, self._unconfirmed(drafts))

    def _unconfirmed(self, drafts: list[Draft]) -> Iterator[Draft]:
        """Yield them as they are by now, by their times, since they may be split or merged."""
        for draft in drafts:
            current = self._storage.utterances.in_place_of(draft)
            yield from (each for each in current if not each.is_confirmed)
